/** What the Content-Security-Policy asks of each `<style>` element. */
export const nonce = document.querySelector<HTMLElement>('meta[name=csp-nonce]')?.nonce ?? '';
