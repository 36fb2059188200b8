import { readFile, writeFile } from 'node:fs/promises';
import {
  button,
  createDefinition,
  expectRows,
  input,
  openTab,
  payroll,
  payrollYaml,
  publish,
  save,
  upload,
} from './documents';
import { administrator, expect, expectAccessible, password, test } from './fixtures';

test('boundaries are clicked, dragged, stepped and removed on the ruler', async ({ page, api }) => {
  const { id } = await createDefinition(api, 'format: fixed\n', 'A1Zürich0512\nB2Oslo  0098\n');
  await page.goto(`/definitions/${id}`);
  const ruler = page.getByTestId('ruler');
  await expect(ruler).toContainText('Zürich');
  const at = async (position: number) => {
    const box = await ruler.boundingBox();
    if (!box) throw new Error('the ruler is not shown');
    // It runs ten positions past the lines' twelve.
    return [box.x + (box.width * position) / 22, box.y + box.height - 15] as const;
  };

  await page.mouse.click(...(await at(3)));
  await expect(page.getByRole('slider')).toHaveCount(2);
  await page.mouse.click(...(await at(6)));
  await page.getByRole('slider', { name: 'End of field_2' }).hover();
  await page.mouse.down();
  await page.mouse.move(...(await at(8)), { steps: 2 });
  await page.mouse.up();
  await page.getByRole('slider', { name: 'End of field_1' }).press('ArrowLeft');
  await expectRows(page, 'Rows', [
    ['A1', 'Zürich', '0512'],
    ['B2', 'Oslo', '0098'],
  ]);
  await expectAccessible(page);

  await page.getByRole('slider', { name: 'End of field_1' }).press('Delete');
  expect((await save(page, api)).keys.fields).toEqual([
    { name: 'field_1', length: '8' },
    { name: 'field_3', length: '4' },
  ]);
});

test('the form keeps the comments and spellings of imported YAML, and exports them', async ({ page }) => {
  await page.goto('/definitions/new');
  await page.getByRole('radio', { name: 'Import YAML' }).click();
  const fields = '  - {name: code, default: 007} # three digits\n  - {name: country, one_of: [NO, SE]}\n';
  await upload(
    page,
    'sites.yaml',
    `# Ask the bureau first\nname: Sites\nnull_values: [NULL, 1.0]\nunknown_key: 0x10\nfields:\n${fields}`,
  );
  await button(page, 'Create draft').click();
  await expect(page.getByRole('alert').first()).toContainText('unknown_key');
  await input(page, 'Field 1 is mandatory').check();
  await button(page, 'Move field 1').press('ArrowDown');
  await expect(button(page, 'Move field 2')).toBeFocused();

  await openTab(page, 'YAML');
  await page.getByRole('textbox', { name: 'YAML' }).press('ControlOrMeta+End');
  await page.keyboard.insertText('extension: [');
  await expectAccessible(page);
  await openTab(page, 'Form');
  await expect(page.getByText('The form is back once the YAML is mended')).toBeVisible();
  await openTab(page, 'YAML');
  await page.getByRole('textbox', { name: 'YAML' }).press('ControlOrMeta+End');
  await page.keyboard.press('Backspace');
  await page.keyboard.insertText('txt');
  await openTab(page, 'Form');
  await expect(input(page, 'Extension')).toHaveValue('txt');

  const download = page.waitForEvent('download');
  await button(page, 'More actions').click();
  await page.getByRole('menuitem', { name: 'Export YAML' }).click();
  expect(await readFile(await (await download).path(), 'utf8')).toBe(`# Ask the bureau first

name: Sites
null_values: [NULL, 1.0]
unknown_key: 0x10
fields:
  - {name: country, one_of: [NO, SE]}
  - {name: code, default: 007, mandatory: true} # three digits
extension: txt
`);
});

test('a schema file on a store gives the fields', async ({ page, server }) => {
  const schema = { type: 'record', name: 'order', fields: [{ name: 'id', type: 'long' }] };
  await writeFile(`${server.folder}/order.avsc`, JSON.stringify(schema));
  await page.goto('/definitions/new');
  await page.getByRole('radio', { name: 'From a schema file' }).click();
  await button(page, 'Pick a file on a store').click();
  const browser = page.getByRole('dialog');
  await button(browser, /files/).click();
  await button(browser, /^order\.avsc/).click();
  await button(browser, 'Use this path').click();
  await button(page, 'Create draft').click();
  await expect(input(page, 'Type of field 1')).toHaveValue('integer');
  await expect(input(page, 'Field 1 is mandatory')).toBeChecked();
});

test('two people who edit at once lose nothing, and versions can be compared and restored', async ({
  page,
  api,
  colleague,
}) => {
  const { id, revision } = await createDefinition(api, payrollYaml, payroll);
  await api.post(`/definitions/${id}/publish`, { revision });
  const other = await colleague('Payroll team', 'contributor');
  await Promise.all([page, other.page].map((each) => each.goto(`/definitions/${id}`)));
  await input(page, 'Field 1 is mandatory').check();
  await input(page, 'Name of field 4').fill('Salary');
  await input(other.page, 'Name of field 2').fill('Office');
  await input(other.page, 'Name of field 4').fill('Wage');
  await save(other.page, other.api);

  await button(page, 'Save draft').click();
  const dialog = page.getByRole('dialog', { name: 'Payroll team has changed this too' });
  await expect(dialog.getByRole('region', { name: 'Their changes' }).locator('ins')).toContainText([
    'Office',
    'Wage',
  ]);
  await expect(button(dialog, 'Combine changes')).toBeDisabled();
  await dialog.getByRole('radio', { name: 'Keep theirs' }).check();
  await expectAccessible(page);
  await button(dialog, 'Combine changes').click();
  expect((await save(page, api)).keys.fields).toMatchObject([
    { mandatory: 'true' },
    { name: 'Office' },
    {},
    { name: 'Wage' },
  ]);

  await publish(page, 2);
  await openTab(page, 'Versions');
  await expect(page.locator('del')).toContainText(['Emp#', 'Site', 'Pay']);
  await expectAccessible(page);
  await button(page, /^Version 1/).click();
  await button(page, 'Restore as draft').click();
  expect((await save(page, api)).yaml).toBe(payrollYaml);
});

test('unsaved edits survive a reload, an expired login and a stray click', async ({ page, api }) => {
  const { id } = await createDefinition(api, payrollYaml, payroll);
  await page.goto(`/definitions/${id}`);
  await input(page, 'Description').fill('From the payroll bureau');
  page.once('dialog', (dialog) => void dialog.accept());
  await page.reload();
  await expect(input(page, 'Description')).toHaveValue('From the payroll bureau');

  await page.getByRole('link', { name: 'Feeds' }).click();
  await button(page, 'Keep editing').click();

  await expect(page.getByText('No problems')).toBeVisible();
  await api.delete('/session');
  await button(page, 'Save draft').click();
  await expect(input(page, 'Email')).toHaveValue(administrator.email);
  await input(page, 'Password').fill(password);
  await button(page, 'Sign in').click();
  expect((await save(page, api)).description).toBe('From the payroll bureau');
});

test('markup in a file name, a field name and a cell shows as text, and a member only reads', async ({
  page,
  colleague,
}) => {
  const markup = (place: string) => `<img src=x onerror=alert(1)><b>${place}`;
  await page.goto('/definitions/new');
  await upload(page, `${markup('file')}.csv`, `${markup('field')},n\n${markup('cell')},1\n`);
  await button(page, 'Create draft').click();
  await expect(page.getByRole('heading', { name: markup('file') })).toBeVisible();
  await expect(page.getByRole('columnheader', { name: markup('field') })).toBeVisible();
  await expectRows(page, 'Rows', [[markup('cell'), '1']]);
  await publish(page, 1);
  await input(page, 'Type of field 1').selectOption('integer');
  await expect(page.getByRole('list', { name: 'Problems' })).toContainText(markup('field'));
  await expect(page.locator('img[src=x]')).toHaveCount(0);

  const { page: member } = await colleague('Auditors', 'member');
  await member.goto('/definitions');
  const link = member.getByRole('link', { name: markup('file') });
  await expect(link).toBeVisible();
  await expectAccessible(member);
  await link.click();
  await expect(input(member, 'Name of field 1')).toBeDisabled();
  await expect(button(member, 'Publish')).toHaveCount(0);
});
