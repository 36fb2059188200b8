import type { ComponentType } from 'react';
import { useParams } from 'react-router';
import { useGet } from '../api/hooks';
import type { Document } from '../api/types';
import { Loaded } from '../components/Loaded';

interface Props {
  collection: '/definitions' | '/steps';
  editor: ComponentType<{ stored: Document }>;
}

/** Fetches the document that the address names, and again now and then, to learn of others' changes. */
export function DocumentLoader({ collection, editor: Editor }: Props) {
  const query = useGet<Document>(`${collection}/${Number(useParams().id)}`, {}, { poll: 30_000 });
  return <Loaded query={query}>{(stored) => <Editor key={stored.id} stored={stored} />}</Loaded>;
}
