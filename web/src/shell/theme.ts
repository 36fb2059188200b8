import { createTheme, type CSSVariablesResolver } from '@mantine/core';

const labelledClose = { closeButtonProps: { 'aria-label': 'Close' } };
// Descriptions go below, so that inputs side by side line up.
const inputWrapperOrder = ['label', 'input', 'description', 'error'];

export const theme = createTheme({
  primaryColor: 'blue',
  primaryShade: 7,
  defaultRadius: 'md',
  cursorType: 'pointer',
  respectReducedMotion: true,
  black: '#172033',
  fontFamily: 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif',
  headings: {
    fontWeight: '650',
    sizes: {
      h1: { fontSize: '1.5rem', lineHeight: '1.35' },
      h2: { fontSize: '1rem', lineHeight: '1.5' },
      h3: { fontSize: '0.875rem', lineHeight: '1.5' },
    },
  },
  // prettier-ignore
  colors: {
    blue: ['#eef3ff', '#dfe8ff', '#bfd0fe', '#9db7fc', '#86a5fa', '#5a80f0', '#3d67e3', '#2b55d4', '#2446b0', '#1f3a8c'],
    gray: ['#f6f7fa', '#eff1f6', '#e5e8ef', '#dde1ea', '#c9cfdc', '#a3acbf', '#667089', '#4d576e', '#343d52', '#1f2739'],
    dark: ['#e2e7f1', '#c0c8d9', '#9ca7bd', '#76829b', '#36405a', '#2a334a', '#20283b', '#181f30', '#111725', '#0c111c'],
  },
  components: {
    Badge: { defaultProps: { variant: 'light', radius: 'sm', tt: 'none', fw: 600, lts: 0 } },
    Modal: { defaultProps: { ...labelledClose, overlayProps: { backgroundOpacity: 0.45 } } },
    Drawer: { defaultProps: { ...labelledClose, position: 'right' } },
    Notification: { defaultProps: { ...labelledClose, withBorder: true } },
    InputWrapper: { defaultProps: { inputWrapperOrder } },
    Select: { defaultProps: { allowDeselect: false, checkIconPosition: 'right' } },
    Menu: { defaultProps: { shadow: 'md', position: 'bottom-end', withInitialFocusPlaceholder: false } },
    Table: { defaultProps: { verticalSpacing: 'sm', horizontalSpacing: 'md' } },
  },
});

/** Each reaches the AA contrast of 4.5 to 1 under white text, and as text on white or on its own tint. */
const strong = { red: '#bb2124', green: '#166f36', teal: '#08694e', yellow: '#825500', orange: '#a63f06' };

function strongVariables(roles: string[]): Record<string, string> {
  return Object.fromEntries(
    Object.entries(strong).flatMap(([name, colour]) =>
      roles.map((role) => [`--mantine-color-${name}-${role}`, colour]),
    ),
  );
}

export const cssVariables: CSSVariablesResolver = () => ({
  variables: { '--rail': '#121a2e', '--rail-text': '#b9c3da', '--signal': '#ffc94d' },
  light: {
    ...strongVariables(['filled', 'filled-hover', 'text', 'light-color', 'outline']),
    '--canvas': 'var(--mantine-color-gray-0)',
    '--line': 'var(--mantine-color-gray-2)',
    '--mantine-color-dimmed': '#566078',
    '--mantine-color-placeholder': '#667089',
    '--mantine-color-error': strong.red,
  },
  dark: {
    ...strongVariables(['filled', 'filled-hover']),
    '--canvas': 'var(--mantine-color-dark-8)',
    '--line': 'var(--mantine-color-dark-5)',
    '--mantine-color-placeholder': '#8f9ab2',
    '--mantine-color-error': 'var(--mantine-color-red-4)',
  },
});
