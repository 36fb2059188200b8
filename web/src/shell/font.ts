import inter from '@fontsource-variable/inter/files/inter-latin-wght-normal.woff2?inline';

/** The font is part of the script, so it costs no request and the policy needs no source of fonts. */
export function addFont() {
  const bytes = Uint8Array.from(atob(inter.slice(inter.indexOf(',') + 1)), (byte) => byte.charCodeAt(0));
  document.fonts.add(new FontFace('Inter', bytes, { weight: '100 900' }));
}
