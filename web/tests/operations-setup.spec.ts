import { execFileSync } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import type { Connection } from '../src/api/types';
import { button, input } from './documents';
import { expect, expectAccessible, test } from './fixtures';
import { choose, chooseAction, started } from './operations';

test('a git connection is tested, and a folder is picked on one of its branches', async ({
  page,
  server,
}) => {
  const repository = `${server.folder}/code`;
  const git = (...parameters: string[]) =>
    execFileSync('git', [
      '-C',
      repository,
      '-c',
      'user.name=Test',
      '-c',
      'user.email=test@example.com',
      ...parameters,
    ]);
  await mkdir(`${repository}/scripts/daily`, { recursive: true });
  git('init', '-q', '-b', 'main');
  git('commit', '-q', '--allow-empty', '-m', 'Start');
  git('switch', '-q', '-c', 'next');
  await writeFile(`${repository}/scripts/daily/rates.csv`, 'rate\n1\n');
  git('add', '.');
  git('commit', '-q', '-m', 'Add rates');
  git('switch', '-q', 'main');

  await page.goto('/connections/new');
  await input(page, 'Name').fill('code');
  await page.getByRole('radio', { name: 'Git repository' }).click();
  await input(page, 'URL').fill(`${server.folder}/missing`);
  await button(page, 'Test connection').click();
  await expect(page.getByRole('alert')).toContainText('It does not work');
  await input(page, 'URL').fill(repository);
  await button(page, 'Test connection').click();
  await expect(page.getByRole('alert')).toContainText('It works');
  await expectAccessible(page);
  await button(page, 'Save').click();
  await expect(page.getByRole('cell', { name: repository })).toBeVisible();

  await page.goto('/feeds/new');
  await page.getByRole('radio', { name: /^Files/ }).click();
  await button(page, 'Browse').click();
  await choose(page, 'Connection', 'code');
  await input(page, 'Branch, tag or commit').fill('next');
  await page.keyboard.press('Enter');
  await button(page, /^scripts/).click();
  await button(page, /^daily/).click();
  await expect(button(page, /^rates\.csv/)).toBeVisible();
  await expect(input(page, 'Selected path')).toHaveValue('code@next:scripts/daily/');
  await expectAccessible(page);
  await button(page, 'Use this path').click();
  await expect(input(page, 'Location')).toHaveValue('code@next:scripts/daily/');
});

test("a connection string of Loome's is kept as a secret, and outlasts an edit", async ({ page, api }) => {
  const secret = Buffer.from('the key of the account').toString('base64');
  await page.goto('/connections/new');
  await input(page, 'Name').fill('lake');
  await page.getByRole('radio', { name: 'Azure Data Lake' }).click();
  await input(page, 'Connection string').fill(
    `AccountName=acme;FileSystem=raw;AccountKey=${secret};ParquetDateTimeDataType=UTC;`,
  );
  await button(page, 'Save').click();
  await page.getByRole('link', { name: 'lake' }).click();
  await expect(input(page, 'Connection string')).toHaveAttribute('placeholder', /^Stored/);
  await input(page, 'All projects').check();
  await button(page, 'Save').click();
  await expect(page.getByRole('row', { name: /lake.*acme.*All projects/ })).toBeVisible();
  const stored = await api.get<Connection>('/connections/1');
  expect(stored.secrets).toEqual(['string']);
  expect(JSON.stringify(stored)).not.toContain(secret);
});

test('an agent enrols with its token, and browses only once it is allowed a folder', async ({
  page,
  server,
}) => {
  await mkdir(`${server.folder}/site`);
  await writeFile(`${server.folder}/site/stock.csv`, 'item\n1\n');
  await page.goto('/agents');
  await button(page, 'New agent').click();
  await input(page, 'Name').fill('Warehouse');
  await button(page, 'Create').click();
  const command = await page.getByText('FLATBED_ENROLMENT_TOKEN').innerText();
  const [variable = '', , ...parameters] = command.split(' ');
  const environment = {
    FLATBED_ENROLMENT_TOKEN: variable.slice(variable.indexOf('=') + 1),
    TZ: 'Europe/Oslo',
  };
  await using programs = new AsyncDisposableStack();
  programs.use(
    started(process.env.FLATBED ?? '', [...parameters, '--data', `${server.folder}/agent`], environment),
  );
  await expect(page.getByText('The agent is connected')).toBeVisible();
  await button(page, 'Done').click();
  const card = page.getByRole('region', { name: 'Warehouse' });
  await expect(card).toContainText(/Online.*Europe\/Oslo/);
  await expectAccessible(page);

  const browse = async () => {
    await page.goto('/feeds/new');
    await page.getByRole('radio', { name: /^Files/ }).click();
    await button(page, 'Browse').click();
    await choose(page, 'Agent', 'Warehouse');
  };
  await browse();
  await expect(page.getByText('This agent may use no folder yet')).toBeVisible();
  page.on('dialog', (dialog) => void dialog.accept());
  await page.goto('/agents');
  await button(card, 'Edit access').click();
  await input(page, 'Folders').fill(`${server.folder}/site`);
  await button(page, 'Save').click();
  await expect(card).toContainText(`${server.folder}/site`);
  await browse();
  await button(page, /site/).click();
  await expect(button(page, /^stock\.csv/)).toBeVisible();
});

test('an invited user gets a role in a new project, and the audit log tells of it', async ({ page }) => {
  await page.goto('/admin/users');
  await button(page, 'Invite a user').click();
  await input(page, 'Name').fill('Payroll team');
  await input(page, 'Email').fill('payroll@example.com');
  await button(page, 'Invite').click();
  await expect(page.getByRole('dialog', { name: 'Link for Payroll team' })).toContainText('/welcome#');
  await button(page, 'Done').click();

  await page.getByRole('link', { name: 'Projects' }).click();
  await button(page, 'New project').click();
  await input(page, 'Name').fill('Finance');
  await button(page, 'Create').click();
  await choose(page, 'Email of a user', 'payroll@example.com');
  await choose(page, 'Role', 'Manager');
  await button(page, 'Add member').click();
  await expect(input(page, 'Role of Payroll team')).toHaveValue('Manager');
  await expectAccessible(page);

  await page.getByRole('link', { name: 'Users' }).click();
  await chooseAction(page, 'Edit', 'Actions for Payroll team');
  await input(page, 'Disabled').check();
  await button(page, 'Save').click();
  await expect(page.getByRole('row', { name: /Payroll team.*Disabled/ })).toBeVisible();
  await page.getByRole('link', { name: 'Audit log' }).click();
  await expect(page.getByRole('table', { name: 'Audit log' })).toContainText('Finance');

  await page.getByRole('link', { name: 'Settings' }).click();
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Download a backup' }).click();
  expect(await (await download).failure()).toBeNull();
});
