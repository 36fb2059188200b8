import type { Page } from '@playwright/test';
import type { Preview } from '../src/api/types';
import { readCondition, tests, writeCondition } from '../src/steps/expressions/conditions';
import { readChain, rules, writeChain } from '../src/steps/expressions/fieldRules';
import { begin } from '../src/steps/expressions/template';
import { setYaml } from '../src/yaml/document';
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
} from './documents';
import { type Api, expect, expectAccessible, test } from './fixtures';

async function createStep(page: Page, api: Api, kind: string) {
  const { id, revision } = await createDefinition(api, payrollYaml, payroll);
  await api.post(`/definitions/${id}/publish`, { revision });
  await page.goto(`/definitions/${id}?tab=steps`);
  await button(page, 'New step').click();
  await page.getByRole('radio', { name: kind }).click();
  await input(page, 'Name').fill(`A ${kind}`);
  await button(page, 'Create draft').click();
}

test('a validation is picked, previewed, typed and published', async ({ page, api }) => {
  await createStep(page, api, 'Validation');
  await button(page, 'Add rule').click();
  await input(page, 'Field').selectOption('Pay');
  await input(page, 'Test').selectOption('is less than');
  await input(page, 'Value').pressSequentially('6000.5');
  await input(page, 'Severity').selectOption('warning');
  await input(page, 'Message').fill('unusually high');
  await expect(page.getByRole('list', { name: 'Problems' })).toHaveText(/^Line 4, Pay: .*unusually high/);
  await expectAccessible(page);
  expect((await save(page, api)).keys.rules).toEqual([
    { check: 'Pay < 6000.5', severity: 'warning', message: 'unusually high' },
  ]);

  await page.getByText('Type', { exact: true }).click();
  await input(page, 'Expression').fill('Pey * 12 > 0');
  await expect(page.getByRole('region', { name: 'Preview' })).toContainText('did you mean "Pay"');
  await input(page, 'Expression').fill('Pay * 12 > 0');
  await publish(page, 1);
  await button(page, 'Search').click();
  await page.getByRole('textbox', { name: 'Search' }).fill('payr');
  await expect(button(page, 'Payroll')).toBeVisible();
  await page.keyboard.press('Enter');
  await expect(page).toHaveTitle('Payroll · Flatbed');
  await openTab(page, 'Used by');
  await expect(page.getByRole('link', { name: 'A Validation' })).toBeVisible();
});

test('a filter that removes matching rows keeps those with an empty field', async ({ page, api }) => {
  await createStep(page, api, 'Filter');
  await button(page, 'Add condition').click();
  await input(page, 'Effect').selectOption('remove');
  await input(page, 'Field').selectOption('Site');
  await input(page, 'Test').selectOption('equals');
  await input(page, 'Value').fill("O'Fallon");
  await button(page, 'Add test').click();
  await input(page, 'How the tests combine').selectOption('or');
  await input(page, 'Test').last().selectOption('equals');
  await input(page, 'Value').last().fill('007');
  await expectRows(page, 'After', [['034', 'null', '2019-03-14', '7300.25']]);
  await expect(page.getByText('2 removed')).toBeVisible();
  expect((await save(page, api)).keys.filter).toEqual([`(Site = 'O''Fallon' or "Emp#" = '007') is not true`]);
});

test('a transformation renames, drops and chains rules', async ({ page, api }) => {
  await createStep(page, api, 'Transformation');
  await button(page, 'List them one by one').click();
  await button(page, 'Remove column 2').click();
  const column = (number: number) => page.getByRole('group', { name: `column ${number}` });
  await input(column(1), 'Add a rule').selectOption('Pad left to a length');
  await input(column(1), 'Add a rule').selectOption('Append');
  await input(column(1), 'Text').fill('-US');
  await input(column(2), 'Add a rule').selectOption('Year');
  await input(column(3), 'Column name').fill('2024');
  await input(column(3), 'Add a rule').selectOption('Prepend');
  await input(column(3), 'Text').fill('$');
  await expectRows(page, 'After', [
    ['00007-US', '2020', '$5125.50'],
    ['00012-US', '2021', '$980.00'],
    ['00034-US', '2019', '$7300.25'],
  ]);
  await expectAccessible(page);
  await publish(page, 1);
});

test('the engine takes every test and rule of the pickers, and they read each back', async ({ api }) => {
  const fields = { text: 'a "b"', number: 'end', date: 'in', boolean: 'ok', other: 'at' };
  const values = {
    text: "it's @0, $& and -- or",
    number: '-1.5',
    date: '2024-01-31',
    boolean: 'true',
    other: '13:05',
  };
  const yaml = `{format: delimited, header: false, fields: [{name: 'a "b"'}, {name: end, type: integer},
    {name: in, type: date}, {name: ok, type: boolean}, {name: at, type: time}]}`;
  const { sample } = await createDefinition(api, yaml, ',1,2024-01-31,true,13:05\n');
  const kinds = Object.keys(fields) as (keyof typeof fields)[];
  const steps = { validation: '', transformation: '' };
  let count = 0;

  for (const kind of kinds) {
    const field = fields[kind];
    for (const template of tests.filter(({ suits }) => suits?.includes(kind) ?? true)) {
      const { given } = begin(template, field);
      const filled = { field, template, given: given.map(([value]) => [value || values[kind]]) };
      const condition = { join: 'or' as const, tests: [filled, filled] };
      const check = writeCondition(condition, () => kind);
      expect(readCondition(check, () => kind)).toEqual(condition);
      steps.validation = setYaml(steps.validation, ['rules', count++], { check, severity: 'info' });
    }
  }
  for (const rule of rules) {
    const field = fields[rule.suits?.[0] ?? 'text'];
    const chain = { field, applied: [begin(rule, field)] };
    expect(readChain(writeChain(chain))).toEqual(chain);
    steps.transformation = setYaml(steps.transformation, ['columns', rule.label], writeChain(chain));
  }

  const all = Object.entries(steps).map(([kind, text]) => ({ kind, yaml: text }));
  const preview = await api.post<Preview>('/preview', { sample, yaml, steps: all });
  expect(preview.failure).toBeNull();
  expect(preview.rows[0]?.cells).toHaveLength(rules.length);
});
