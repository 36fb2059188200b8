// What the tests of definitions and steps share.
import type { Locator, Page } from '@playwright/test';
import type { Document } from '../src/api/types';
import { readYaml } from '../src/yaml/document';
import { type Api, expect } from './fixtures';

export const payroll = `Emp#,Site,Hired,Pay
007,Oslo,1/31/2020,5125.50
012,O'Fallon,12/15/2021,980.00
034,,3/14/2019,7300.25
`;

export const payrollYaml = `format: delimited
header: true
fields:
  - {name: "Emp#"} # as printed on the badge
  - {name: Site}
  - {name: Hired, type: date, pattern: M/d/yyyy}
  - {name: Pay, type: "decimal(12,2)"}
`;

export async function createDefinition(api: Api, yaml: string, content: string, name = 'Payroll') {
  const upload = await api.post('/uploads?project_id=1&name=sample.txt', Buffer.from(content));
  const sample = { project_id: 1, name: 'sample.txt', upload_id: upload.id };
  return api.post<Document>('/definitions', { name, yaml, sample, projects: [1] });
}

export function upload(page: Page, name: string, content: string) {
  return page
    .getByLabel('Upload a file')
    .setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(content) });
}

export function button(within: Page | Locator, name: string | RegExp) {
  return within.getByRole('button', { name, exact: true });
}

export function input(within: Page | Locator, label: string) {
  return within
    .getByLabel(new RegExp(`^${RegExp.escape(label)}( \\*)?$`))
    .and((isPage(within) ? within : within.page()).locator('input, select, textarea'));
}

function isPage(within: Page | Locator): within is Page {
  return 'goto' in within;
}

export function openTab(page: Page, name: string) {
  return page.getByRole('tab', { name }).click();
}

/** Saves the document on the page, and gives what the server then has. */
export async function save(page: Page, api: Api) {
  await button(page, 'Save draft').click();
  await expect(page.getByText('Saved', { exact: true })).toBeVisible();
  const stored = await api.get<Document>(new URL(page.url()).pathname);
  return { ...stored, keys: readYaml(stored.yaml).keys };
}

export async function publish(page: Page, version: number) {
  await button(page, 'Publish').click();
  await button(page, `Publish version ${version}`).click();
  await expect(page.getByText(`Published v${version}`)).toBeVisible();
}

/** The texts of a preview's cells, row by row. */
export function expectRows(page: Page, label: string, rows: string[][]) {
  const cells = page.getByRole('group', { name: `${label}: table` }).locator('td');
  return expect(cells).toHaveText(rows.flat());
}
