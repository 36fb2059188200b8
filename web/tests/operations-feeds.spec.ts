import { readFile, writeFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import type { Feed } from '../src/api/types';
import { readYaml } from '../src/yaml/document';
import { button, input, openTab } from './documents';
import { administrator, expect, expectAccessible, test } from './fixtures';
import {
  choose,
  chooseAction,
  createFeed,
  createPublished,
  expectStatus,
  load,
  rowsOf,
  startMailpit,
  uploadToFeed,
} from './operations';

const definition = {
  name: 'Payroll',
  projects: [1],
  yaml: 'format: delimited\nheader: true\nfields:\n  - {name: emp}\n  - {name: pay, type: integer, mandatory: true}\n',
};

test('a feed from the wizard refuses a file by line and field, and mails its owner', async ({
  page,
  api,
  server,
}) => {
  await using mailpit = await startMailpit(server.folder);
  await page.goto('/');
  await page.getByRole('link', { name: 'Set up mail' }).click();
  await input(page, 'Server').fill(mailpit.url);
  await input(page, 'Sender').fill('flatbed@example.com');
  await button(page, 'Save').click();
  await button(page, 'Send me a test mail').click();
  await expect(page.getByText('The server took a mail')).toBeVisible();
  await expectAccessible(page);

  const { id } = await createPublished(api, '/definitions', definition);
  await api.post('/definitions', { ...definition, name: 'Payroll draft' });
  await createPublished(api, '/steps', {
    kind: 'filter',
    definition_id: id,
    name: 'Paid',
    yaml: 'filter: [pay > 0]',
  });
  await api.post('/connections', {
    name: 'hr',
    keys: { type: 'sqlite', path: `${server.folder}/hr.db` },
    projects: [1],
  });
  const next = () => button(page, 'Next').click();
  await page.getByRole('link', { name: 'Feeds' }).click();
  await page.getByRole('link', { name: 'New feed' }).first().click();
  await input(page, 'Name').fill('Monthly pay');
  await expectAccessible(page);
  await next();
  await input(page, 'Definition').click();
  await expect(page.getByRole('option')).toHaveText(['Payroll']);
  await page.getByRole('option').click();
  await next();
  await input(page, 'Paid').check();
  await next();
  await page.getByRole('radio', { name: 'Database' }).click();
  await choose(page, 'Connection', 'hr');
  await input(page, 'Table').fill('pay');
  await next();
  await page.getByRole('radio', { name: 'Merge' }).click();
  await choose(page, 'Key', 'emp');
  await page.keyboard.press('Escape');
  await next();
  await button(page, 'Add a schedule').click();
  await page.getByText('One time').click();
  await input(page, 'Date').fill('2099-03-09');
  await button(page, 'Save schedule').click();
  await next();
  await expect(input(page, "Mail the feed's owner")).toBeChecked();
  await next();
  await expect(page.getByText('The settings hold no mistake')).toBeVisible();
  await button(page, 'Create feed').click();
  await openTab(page, 'Schedules');
  await expect(page.getByText('Once, on 2099-03-09 at 06:00')).toBeVisible();

  await uploadToFeed(page, 'june.csv', 'emp,pay\n007,5125\n012,\n');
  await expectStatus(page, 'Refused');
  await expect(page.getByRole('table', { name: 'Problems' }).getByRole('cell')).toHaveText([
    '3',
    'pay',
    '—',
    /mandatory/,
    'mandatory',
  ]);
  await expect(page.getByRole('link', { name: 'Payroll v1' })).toBeVisible();
  await expectAccessible(page);
  await expect.poll(mailpit.latest).toMatchObject({
    To: [{ Address: administrator.email }],
    Subject: expect.stringMatching(/Monthly pay: .*june\.csv is refused/),
    Text: expect.stringContaining('line 3: pay'),
  });

  await page.getByRole('link', { name: 'Monthly pay' }).click();
  await uploadToFeed(page, 'june.csv', 'emp,pay\n007,5125\n012,980\n034,0\n');
  await button(page, 'Replace the file').click();
  await expectStatus(page, 'Succeeded');
  expect(rowsOf(`${server.folder}/hr.db`, 'select emp, pay from pay order by emp')).toEqual([
    ['007', 5125],
    ['012', 980],
  ]);
});

test('rejects are downloaded, a held duplicate is skipped, and the status is shown', async ({
  page,
  api,
  server,
}) => {
  const { id } = await createPublished(api, '/definitions', definition);
  const feed = await createFeed(api, server.folder, 'pay', ', on_error: reject_rows, max_rejects: 1', {
    source_definition: { id, version: null },
  });
  const june = 'emp,pay\n007,5125\n012,lots\n034,7300\n';
  const run = await load(api, feed, 'june.csv', june);
  await page.goto(`/runs/${run.id}`);
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Rejected rows' }).click();
  expect(await text(await (await download).createReadStream())).toBe('emp,pay\n012,lots\n');

  await load(api, feed, 'june again.csv', june);
  await page.getByRole('link', { name: 'Overview' }).click();
  const trouble = page.getByRole('region', { name: 'Needs attention' });
  await expect(trouble).toContainText('1 held');
  await expectAccessible(page);
  await trouble.getByRole('link', { name: 'pay' }).click();
  await expect(page.getByRole('figure', { name: 'Rows written' })).toContainText('2 in 2 runs');
  await expectAccessible(page);
  await button(page, 'Skip it').click();
  await button(page.getByRole('dialog'), 'Skip it').click();
  await expectStatus(page, 'Succeeded');
  expect((await api.get<Feed>(`/feeds/${feed.id}`)).held).toEqual([]);
  expect(rowsOf(`${server.folder}/pay.db`, 'select emp from pay')).toEqual([['007'], ['034']]);

  await page.goto(`/feeds/${feed.id}?tab=maintenance`);
  await button(page, 'Show status').click();
  await expect(page.getByRole('status', { name: 'Result' })).toContainText('june.csv');
});

test("editing keeps a feed's comments and keys, and someone else's save loses no edit", async ({
  page,
  api,
  server,
}) => {
  await writeFile(`${server.folder}/june.csv`, 'emp\n007\n');
  const yaml = `# From the bureau\nsource: uploads/\ntarget: {location: "${server.folder}/out/"}\nsettle: 0s\n`;
  const feed = await createFeed(api, server.folder, 'pay', '', { yaml });
  await page.goto(`/feeds/${feed.id}/edit`);
  await page.getByRole('radio', { name: /^Files/ }).click();
  await button(page, 'Browse').click();
  await button(page.getByRole('dialog'), /files/).click();
  await button(page, /^june\.csv/).click();
  await button(page, 'Use this path').click();
  await openTab(page, 'Target');
  await choose(page, 'Format', 'delimited');
  await page.getByRole('link', { name: 'Jobs' }).click();
  await button(page, 'Keep editing').click();

  await api.put(`/feeds/${feed.id}`, { revision: feed.revision, name: 'theirs', agent_id: 1, yaml });
  await button(page, 'Save').click();
  await expect(page.getByText('Someone else has saved this meanwhile')).toBeVisible();
  await expect(input(page, 'Format')).toHaveValue('delimited');
  await button(page, 'Save mine over theirs').click();
  await button(page, 'Run now').click();
  await expectStatus(page, 'Succeeded');
  const saved = (await api.get<Feed>(`/feeds/${feed.id}`)).yaml;
  expect(saved).toContain('# From the bureau');
  expect(readYaml(saved).keys).toEqual({
    source: { location: `${server.folder}/june.csv` },
    target: { location: `${server.folder}/out/`, format: 'delimited' },
    settle: '0s',
  });
  expect(await readFile(`${server.folder}/out/part-00000001-00000.csv`, 'utf8')).toBe('emp\n007\n');
});

test('a run that waits for its file is cancelled, and retried', async ({ page, api, server }) => {
  await writeFile(`${server.folder}/june.csv`, 'emp\n007\n');
  const yaml = `source: {location: "${server.folder}/june.csv", settle: 1h}\ntarget: {location: "${server.folder}/out/"}\n`;
  const feed = await createFeed(api, server.folder, 'pay', '', { yaml });
  const { id } = await api.post(`/feeds/${feed.id}/runs`);
  await page.goto(`/runs/${id}`);
  await expect(page.getByText('1 file to settle')).toBeVisible();
  await button(page, 'Cancel run').click();
  await expectStatus(page, 'Cancelled');
  await api.put(`/feeds/${feed.id}`, {
    revision: feed.revision,
    name: 'pay',
    agent_id: 1,
    yaml: yaml.replace('1h', '0s'),
  });
  await button(page, 'Retry').click();
  await expectStatus(page, 'Succeeded');
  await page.goto('/runs?status=cancelled');
  await expect(page.getByRole('table', { name: 'Runs' }).getByRole('link')).toHaveText([`pay #${id}`]);
});

test('a job runs its feeds in the chosen order, and its schedule shows the next times', async ({
  page,
  api,
  server,
}) => {
  const names = ['orders', 'returns', 'customers'];
  for (const name of names) await createFeed(api, server.folder, name);
  await page.goto('/jobs/new');
  await input(page, 'Name').fill('Nightly');
  for (const name of names) await choose(page, 'Add a feed', name);
  await button(page, 'Move customers up').click();
  await button(page, 'Move customers up').click();
  await page.getByRole('switch', { name: 'Run returns' }).locator('..').click();
  await button(page, 'Save').click();
  await button(page, 'Run now').click();
  await expect(
    page.getByRole('table', { name: 'Runs' }).getByRole('row').filter({ hasText: 'Succeeded' }),
  ).toHaveText([/^customers/, /^orders/]);

  await button(page, 'Add a schedule').click();
  await page.getByText('Monthly').click();
  await choose(page, 'Months', 'Jul');
  await page.keyboard.press('Escape');
  await input(page, 'Time zone').fill('Oslo');
  await page.getByRole('option', { name: 'Europe/Oslo' }).click();
  await expect(page.getByRole('status', { name: 'Next times' })).toContainText(
    /Europe\/Oslo(.*1 Jul \d{4}, 06:00){5}/,
  );
  await expectAccessible(page);
  await button(page, 'Save schedule').click();
  await expect(page.getByText('On day 1 of Jul at 06:00')).toBeVisible();
  expect(await api.get('/jobs/1')).toMatchObject({ next_at: expect.stringMatching(/-07-01T04:00:00/) });
});

test('markup shows as text, a manager only operates, and a member only looks', async ({
  api,
  server,
  colleague,
}) => {
  const markup = '<img src=x onerror=alert(1)>';
  const yaml = `format: delimited\nheader: true\nfields: [{name: "${markup}", type: integer}]\n`;
  const { id } = await createPublished(api, '/definitions', { ...definition, yaml });
  const feed = await createFeed(api, server.folder, markup, '', { source_definition: { id, version: null } });
  const run = await load(api, feed, `${markup}.csv`, `${markup}\n${markup}\n`);

  const { page: manager } = await colleague('Operations desk', 'manager');
  await manager.goto(`/runs/${run.id}`);
  await expect(manager.getByRole('heading', { name: `${markup}.csv` })).toBeVisible();
  await expect(manager.getByRole('cell', { name: markup, exact: true })).toHaveCount(2);
  await expect(manager.locator('img[src=x]')).toHaveCount(0);
  await manager.getByRole('link', { name: markup }).click();
  await chooseAction(manager, 'Pause');
  await expect(manager.getByText('Paused').first()).toBeVisible();
  await expect(manager.getByRole('link', { name: 'Edit' })).toHaveCount(0);

  const { page: member } = await colleague('Auditors', 'member');
  await member.goto('/feeds');
  await expect(member.getByRole('table').getByRole('link')).toHaveText([markup]);
  await expect(member.getByRole('link', { name: /New feed|Runs/ })).toHaveCount(0);
  await expectAccessible(member);
  await member.getByRole('link', { name: markup }).click();
  await expect(member.getByRole('tab')).toHaveText(['Schedules', 'Settings']);
  await expect(member.getByText('There is no schedule yet')).toBeVisible();
  await expect(member.getByRole('main').getByRole('button')).toHaveCount(0);
});
