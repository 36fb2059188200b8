import { button, input } from './documents';
import { administrator, expect, expectAccessible, password, test } from './fixtures';

test('the first administrator is created, makes a token, changes the password and signs in', async ({
  visitor: page,
  server,
}) => {
  await page.goto(server.link);
  await input(page, 'Name').fill(administrator.name);
  await input(page, 'Email').fill(administrator.email);
  await input(page, 'Password').fill(password);
  await expectAccessible(page);
  await button(page, 'Create administrator').click();

  await expect(page).toHaveURL(/\?project=1$/);
  await page.keyboard.press('ControlOrMeta+K');
  await page.getByRole('textbox', { name: 'Search' }).fill('account');
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await expect(page).toHaveTitle('Your account · Flatbed');

  await input(page, 'Token name').fill('Nightly script');
  await button(page, 'Create token').click();
  const headers = { Authorization: `Bearer ${await page.locator('pre').innerText()}` };
  const statusWithToken = async () => (await fetch(`${server.url}/api/v1/projects`, { headers })).status;
  expect(await statusWithToken()).toBe(200);
  await expectAccessible(page);
  await button(page, 'Revoke Nightly script').click();
  await button(page, 'Revoke').click();
  await expect.poll(statusWithToken).toBe(401);

  await input(page, 'Current password').fill(password);
  await input(page, 'New password').fill('another long password');
  await button(page, 'Change password').click();
  await expect(page.getByText('Your password is changed.')).toBeVisible();
  await page.getByRole('button', { name: administrator.email }).click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();

  await input(page, 'Email').fill(administrator.email);
  await input(page, 'Password').fill(password);
  await button(page, 'Sign in').click();
  await expect(page.getByRole('alert')).toBeVisible();
  await input(page, 'Password').fill('another long password');
  await button(page, 'Sign in').click();
  await expect(page.getByRole('navigation', { name: 'Main' })).toBeVisible();

  await page.goto(server.link);
  await expect(page.getByRole('heading', { name: 'This link does not work' })).toBeVisible();
});
