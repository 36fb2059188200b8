// Each test has a server of its own, and a page on which its administrator is signed in.
import AxeBuilder from '@axe-core/playwright';
import {
  type APIRequestContext,
  type BrowserContext,
  expect,
  type Page,
  test as base,
} from '@playwright/test';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtempDisposable, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Session } from '../src/api/types';

export { expect };

export const administrator = { name: 'Data platform', email: 'platform@example.com' };
export const password = 'a long test password';

export interface Server {
  url: string;
  /** The one-time link that creates the first administrator. */
  link: string;
  /** Empty. Once `api` or `page` is used, the built-in agent may touch it. */
  folder: string;
}

export type Api = ReturnType<typeof apiOf>;

function apiOf(request: APIRequestContext, csrf = '') {
  async function send<T>(method: string, route: string, data?: object): Promise<T> {
    const headers = {
      'X-CSRF-Token': csrf,
      ...(data instanceof Buffer && { 'Content-Type': 'application/octet-stream' }),
    };
    const response = await request.fetch(`/api/v1${route}`, { method, data, headers });
    expect(response.ok(), `${method} ${route}: ${await response.text()}`).toBe(true);
    return (await response.json()) as T;
  }
  return {
    get: <T = unknown>(route: string) => send<T>('GET', route),
    /** A Buffer is sent as it is. */
    post: <T = { id: number }>(route: string, data: object = {}) => send<T>('POST', route, data),
    put: <T = unknown>(route: string, data: object) => send<T>('PUT', route, data),
    delete: (route: string) => send('DELETE', route),
  };
}

async function acceptInvitation(context: BrowserContext, link: string, person = {}): Promise<Api> {
  const token = new URL(link, 'http://host').hash.slice(1);
  const { csrf } = await apiOf(context.request).post<Session>('/invitations/accept', {
    token,
    password,
    ...person,
  });
  return apiOf(context.request, csrf);
}

/** Collects what the pages throw or log as errors, which includes each breach of the Content-Security-Policy. */
function watch(context: BrowserContext): string[] {
  const errors: string[] = [];
  context.on('weberror', (error) => errors.push(error.error().message));
  context.on('console', (message) => {
    // Chromium also logs each refusal by the API, which the app expects.
    if (message.type() === 'error' && !/status of 4\d\d/.test(message.text())) errors.push(message.text());
  });
  return errors;
}

interface Fixtures {
  server: Server;
  /** As the administrator, whose project "General" has the id 1. */
  api: Api;
  /** Nobody is signed in, unless `api` or `page` is used too. */
  visitor: Page;
  /** Invites a user to the project "General", and signs them in, in a browser of their own. */
  colleague: (name: string, role: string) => Promise<{ page: Page; api: Api }>;
}

export const test = base.extend<Fixtures>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern
  server: async ({}, use) => {
    await using root = await mkdtempDisposable(path.join(await realpath(tmpdir()), 'flatbed-web-'));
    const folder = path.join(root.path, 'files');
    await mkdir(folder);
    const binary = process.env.FLATBED;
    if (!binary) throw new Error('FLATBED must name the binary under test');
    const child = spawn(binary, ['serve', '--data', path.join(root.path, 'data'), '--listen', '127.0.0.1:0']);
    const exited = once(child, 'exit');
    const link = await new Promise<string>((resolve, reject) => {
      let printed = '';
      const read = (chunk: Buffer) => {
        printed += chunk.toString();
        const found = /http:\S+\/welcome#\S+(?=\s)/.exec(printed);
        if (found) resolve(found[0]);
      };
      child.stdout.on('data', read);
      child.stderr.on('data', read);
      exited.then(() => reject(new Error(`the server has ended: ${printed}`)), reject);
    });
    await use({ url: new URL(link).origin, link, folder });
    child.kill();
    await exited;
  },
  baseURL: ({ server }, use) => use(server.url),
  context: async ({ context }, use) => {
    const errors = watch(context);
    await use(context);
    expect(errors).toEqual([]);
  },
  visitor: async ({ context }, use) => use(await context.newPage()),
  api: async ({ context, server }, use) => {
    const api = await acceptInvitation(context, server.link, administrator);
    const { items } = await api.get<{ items: { id: number; name: string }[] }>('/agents');
    await api.put('/agents/1', { name: items[0]?.name, folders: [server.folder], hosts: [], commands: [] });
    await use(api);
  },
  page: async ({ page, api }, use) => {
    await api.get('/session');
    await use(page);
  },
  colleague: async ({ api, browser, server }, use) => {
    const watched = new Map<BrowserContext, string[]>();
    await use(async (name, role) => {
      const email = `${name.toLowerCase().replaceAll(' ', '.')}@example.com`;
      const { link } = await api.post<{ link: string }>('/users', { name, email });
      await api.post('/projects/1/members', { email, role });
      const context = await browser.newContext({ baseURL: server.url });
      watched.set(context, watch(context));
      return { api: await acceptInvitation(context, link), page: await context.newPage() };
    });
    for (const context of watched.keys()) await context.close();
    expect([...watched.values()].flat()).toEqual([]);
  },
});

/** No serious or critical finding of axe. Only contrast can differ in the dark. */
export async function expectAccessible(page: Page) {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', colorScheme);
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ['violations'] });
    const { violations } = await (colorScheme === 'dark' ? axe.withRules('color-contrast') : axe).analyze();
    const findings = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary = '' }) => `${id}: ${html}\n${failureSummary}`),
      );
    expect(findings, `in ${colorScheme}`).toEqual([]);
  }
}
