// The steps of Loome's and detamoov's guides to file definitions.
import type { Page } from '@playwright/test';
import { execFileSync } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import type { DocumentSummary } from '../src/api/types';
import { button, expectRows, input, openTab, payroll, publish, save, upload } from './documents';
import { expect, expectAccessible, test } from './fixtures';

async function createByHand(page: Page, name: string) {
  await page.goto('/definitions?project=1');
  await page.getByRole('link', { name: 'New definition' }).click();
  await page.getByRole('radio', { name: 'By hand' }).click();
  await input(page, 'Name').fill(name);
  await button(page, 'Create draft').click();
  await expect(page.getByRole('heading', { name })).toBeVisible();
}

async function addField(page: Page, number: number, name: string, type: string) {
  await button(page, 'Add field').click();
  await page.keyboard.type(name);
  await input(page, `Type of field ${number}`).selectOption({ label: type });
}

test("Loome: a definition's type, path, format, delimiter, encoding, extension, header and projects", async ({
  page,
  api,
  server,
}) => {
  const repository = `${server.folder}/scripts`;
  await mkdir(`${repository}/exports`, { recursive: true });
  await writeFile(`${repository}/exports/june.csv`, payroll);
  const git = (...words: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...words], {
      cwd: repository,
    });
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--message=Add June');
  await api.post('/connections', {
    name: 'scripts',
    keys: { type: 'git', url: repository },
    all_projects: true,
  });
  const finance = await api.post('/projects', { name: 'Finance' });

  await createByHand(page, 'Exports');
  await expect(input(page, 'Type of store').locator('option')).toContainText([
    'File system',
    'Azure Blob',
    'HDFS or DBFS',
  ]);
  await input(page, 'Path').fill(String.raw`C:\CSVData`);
  await input(page, 'Delimiter').selectOption({ label: 'Tab' });
  expect((await save(page, api)).keys).toMatchObject({ location: String.raw`C:\CSVData`, delimiter: 'tab' });

  await input(page, 'Path').clear();
  await input(page, 'Type of store').selectOption('Script directory (git)');
  await button(page, 'Browse').click();
  await button(page.getByRole('dialog'), /^exports/).click();
  await button(page.getByRole('dialog'), 'Use this path').click();
  await expect(input(page, 'Path')).toHaveValue('exports/');

  await input(page, 'File format').selectOption({ label: 'Hex delimited' });
  await input(page, 'Delimiter bytes').fill('1F1E');
  await input(page, 'Encoding').fill('windows-1252');
  await input(page, 'Extension').fill('dat');
  await input(page, 'Header row').selectOption('No');
  await input(page, 'Projects').fill('Fin');
  await page.getByRole('option', { name: 'Finance' }).click();
  const saved = await save(page, api);
  expect(saved).toMatchObject({ problem: null, projects: [1, finance.id] });
  expect(saved.keys).toEqual({
    format: 'delimited',
    delimiter: '0x1F1E',
    header: 'false',
    encoding: 'windows-1252',
    connection: 'scripts',
    location: 'exports/',
    extension: 'dat',
  });

  const other = await api.post('/projects', { name: 'Logistics' });
  await page.goto(`/definitions/${saved.id}?project=${other.id}`);
  await expect(page).toHaveURL(/project=1$/);

  await input(page, 'File format').selectOption({ label: 'Parquet' });
  await button(page, 'Parquet and Delta').click();
  await input(page, 'Datetime as').click();
  // A click would scroll to where the list is before it has been placed.
  await page.getByRole('option', { name: 'utc' }).dispatchEvent('click');
  await page.getByRole('radio', { name: 'All projects' }).check();
  await expectAccessible(page);
  expect(await save(page, api)).toMatchObject({
    all_projects: true,
    keys: { format: 'parquet', datetime_as: 'utc' },
  });
  await publish(page, 1);
});

test('detamoov: a CSV definition by hand, whose mandatory field refuses an empty value', async ({
  page,
  api,
}) => {
  await createByHand(page, 'Payroll');
  await addField(page, 1, 'Emp#', 'String');
  await addField(page, 2, 'Site', 'String');
  await addField(page, 3, 'Hired', 'Date');
  await input(page, 'Pattern of field 3').fill('M/d/yyyy');
  await addField(page, 4, 'Pay', 'Number');
  await input(page, 'Field 2 is mandatory').check();
  await upload(page, 'payroll.csv', payroll);
  await expect(page.getByRole('list', { name: 'Problems' })).toContainText(/Line 4, Site: .*mandatory/);
  await expect(page.locator('td[data-severity=error]')).toHaveCount(1);
  await expectAccessible(page);
  expect((await save(page, api)).keys.fields).toEqual([
    { name: 'Emp#', type: 'string' },
    { name: 'Site', type: 'string', mandatory: 'true' },
    { name: 'Hired', type: 'date', pattern: 'M/d/yyyy' },
    { name: 'Pay', type: 'number' },
  ]);
});

test('detamoov: a definition from a sample, which can be picked once it is published', async ({
  page,
  api,
}) => {
  await page.goto('/definitions/new');
  await upload(page, 'payroll.csv', payroll);
  await expect(page.getByText('Delimited, 4 fields')).toBeVisible();
  await expectAccessible(page);
  await button(page, 'Create draft').click();
  await expect(input(page, 'Pattern of field 3')).toHaveValue('M/d/yyyy');
  await expect(input(page, 'Header row')).toHaveValue('true');
  await expectRows(page, 'Rows', [
    ['007', 'Oslo', '2020-01-31', '5125.50'],
    ['012', "O'Fallon", '2021-12-15', '980.00'],
    ['034', 'null', '2019-03-14', '7300.25'],
  ]);

  const pickable = () => api.get<{ items: DocumentSummary[] }>('/definitions?project=1&published=true');
  await openTab(page, 'Steps');
  await expect(button(page, 'New step')).toBeDisabled();
  expect((await pickable()).items).toEqual([]);
  await publish(page, 1);
  await expect(button(page, 'New step')).toBeEnabled();
  expect((await pickable()).items).toMatchObject([{ name: 'payroll', version: 1 }]);
});

test('detamoov: a fixed-length definition by hand', async ({ page }) => {
  await createByHand(page, 'Bank file');
  await input(page, 'File format').selectOption({ label: 'Fixed length' });
  await addField(page, 1, 'account', 'String');
  await input(page, 'Length of field 1').fill('4');
  await input(page, 'Field 1 is mandatory').check();
  await addField(page, 2, 'paid', 'Date');
  await input(page, 'Length of field 2').fill('8');
  await upload(page, 'bank.txt', '004220240131\n');
  await expectRows(page, 'Rows', [['0042', '2024-01-31']]);
  await publish(page, 1);
});
