// Requests to the JSON API. Paths are relative to /api/v1.

export type Query = Record<string, string | number | boolean | null | undefined>;

/** Its message is fit to show. The status is 0 if the server did not answer. */
export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

const unreachable = 'The server does not answer. Check your connection and try again.';
let csrfToken = '';

export function setCsrfToken(token: string) {
  csrfToken = token;
}

/** Also for download links. Empty parameters are left out. */
export function apiUrl(path: string, query: Query = {}): string {
  const search = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) {
    if (value !== undefined && value !== null && value !== '') search.set(key, String(value));
  }
  return `/api/v1${path}${search.size > 0 ? `?${search.toString()}` : ''}`;
}

function decode(status: number, text: string): unknown {
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch {
    throw new ApiError(status, `The server's answer cannot be read (HTTP ${status}).`);
  }
  if (status >= 400) throw new ApiError(status, (body as { message?: string }).message ?? `HTTP ${status}`);
  return body;
}

async function request<T>(method: string, url: string, body?: unknown, signal?: AbortSignal): Promise<T> {
  const headers = new Headers();
  if (method !== 'GET') headers.set('X-CSRF-Token', csrfToken);
  if (body !== undefined) headers.set('Content-Type', 'application/json');
  const response = await fetch(url, { method, headers, body: JSON.stringify(body), signal }).catch(
    (error: unknown) => {
      throw signal?.aborted ? error : new ApiError(0, unreachable);
    },
  );
  return decode(response.status, await response.text()) as T;
}

/** Sends a file's bytes. `onProgress` gets a share from 0 to 1, which only XMLHttpRequest can tell. */
async function upload<T>(path: string, query: Query, file: Blob, onProgress?: (share: number) => void) {
  const sending = new XMLHttpRequest();
  await new Promise((resolve, reject) => {
    sending.open('POST', apiUrl(path, query));
    sending.setRequestHeader('X-CSRF-Token', csrfToken);
    sending.setRequestHeader('Content-Type', 'application/octet-stream');
    sending.upload.onprogress = (event) => onProgress?.(event.loaded / Math.max(event.total, 1));
    sending.onload = resolve;
    sending.onerror = () => reject(new ApiError(0, unreachable));
    sending.send(file);
  });
  return decode(sending.status, sending.responseText) as T;
}

export const api = {
  get: <T>(path: string, query?: Query, signal?: AbortSignal) =>
    request<T>('GET', apiUrl(path, query), undefined, signal),
  post: <T = unknown>(path: string, body: object = {}, signal?: AbortSignal) =>
    request<T>('POST', apiUrl(path), body, signal),
  put: <T = unknown>(path: string, body: object) => request<T>('PUT', apiUrl(path), body),
  delete: (path: string) => request<unknown>('DELETE', apiUrl(path)),
  upload,
};
