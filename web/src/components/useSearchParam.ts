import { useSearchParams } from 'react-router';

/** State that lives in the address, so that a link shares it. */
export function useSearchParam(name: string, fallback = '') {
  const [search, setSearch] = useSearchParams();
  const set = (value: string | null) => {
    const next = new URLSearchParams(window.location.search);
    if (value && value !== fallback) next.set(name, value);
    else next.delete(name);
    setSearch(next, { replace: true });
  };
  return [search.get(name) ?? fallback, set] as const;
}
