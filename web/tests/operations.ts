// What the tests of feeds, jobs and agents share.
import type { Page } from '@playwright/test';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { DatabaseSync } from 'node:sqlite';
import type { Document, Feed, Run } from '../src/api/types';
import { button, input } from './documents';
import { type Api, expect } from './fixtures';

/** A program that runs until the scope ends. */
export function started(program: string, parameters: string[], environment = {}) {
  const child = spawn(program, parameters, { env: { ...process.env, ...environment }, stdio: 'ignore' });
  const exited = once(child, 'exit');
  return {
    async [Symbol.asyncDispose]() {
      child.kill();
      await exited;
    },
  };
}

async function freePorts(count: number): Promise<number[]> {
  const listeners = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(listeners.map((listener) => once(listener, 'listening')));
  const ports = listeners.map((listener) => (listener.address() as AddressInfo).port);
  await Promise.all(listeners.map((listener) => listener[Symbol.asyncDispose]()));
  return ports;
}

interface Mail {
  To: { Address: string }[];
  Subject: string;
  Text: string;
}

/** A real mail server on loopback, which keeps what it is sent. */
export async function startMailpit(folder: string) {
  const [smtp = '', web = ''] = (await freePorts(2)).map((port) => `127.0.0.1:${port}`);
  const quietly = ['--quiet', '--disable-version-check', '--smtp-disable-rdns'];
  const running = started('mailpit', [
    ...quietly,
    '--smtp',
    smtp,
    '--listen',
    web,
    '--database',
    `${folder}/mail.db`,
  ]);
  const latest = () => fetch(`http://${web}/api/v1/message/latest`);
  await expect(latest).toPass({ intervals: [50] });
  return {
    ...running,
    url: `smtp://${smtp}`,
    latest: async () => {
      const response = await latest();
      return response.ok ? ((await response.json()) as Mail) : undefined;
    },
  };
}

export async function createPublished(api: Api, collection: string, document: object) {
  const { id, revision } = await api.post<Document>(collection, document);
  return api.post<Document>(`${collection}/${id}/publish`, { revision });
}

/** A feed from its uploads to the table `pay` in a SQLite file of its own name. */
export function createFeed(api: Api, folder: string, name: string, source = '', more = {}) {
  const yaml = `source: {location: uploads/${source}}\ntarget: {location: ${JSON.stringify(`${folder}/${name}.db`)}, table: pay}\n`;
  return api.post<Feed>('/feeds', { project_id: 1, name, agent_id: 1, yaml, ...more });
}

/** Uploads a file, and gives the run once it has ended. */
export async function load(api: Api, feed: Feed, name: string, content: string): Promise<Run> {
  const { run_id } = await api.post<{ run_id: number }>(
    `/feeds/${feed.id}/files?name=${encodeURIComponent(name)}`,
    Buffer.from(content),
  );
  const run = () => api.get<Run>(`/runs/${run_id}`);
  await expect.poll(async () => (await run()).finished_at, { intervals: [50] }).not.toBeNull();
  return run();
}

export async function uploadToFeed(page: Page, name: string, content: string) {
  await button(page, 'Upload a file').click();
  await page
    .getByLabel('File to upload')
    .setInputFiles({ name, mimeType: 'text/csv', buffer: Buffer.from(content) });
}

export function rowsOf(database: string, query: string): unknown[][] {
  using connection = new DatabaseSync(database, { readOnly: true });
  return connection
    .prepare(query)
    .all()
    .map((row) => Object.values(row));
}

export async function choose(page: Page, label: string, option: string | RegExp) {
  await input(page, label).last().click();
  await page.getByRole('option', { name: option }).click();
}

export async function chooseAction(page: Page, action: string, menu = 'More actions') {
  await button(page, menu).click();
  await page.getByRole('menuitem', { name: action }).click();
}

export function expectStatus(page: Page, status: string) {
  return expect(page.getByRole('status').filter({ hasText: status })).toBeVisible();
}
