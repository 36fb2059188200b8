import { Fragment, type ReactNode } from 'react';
import { useParams } from 'react-router';
import { useGet } from '../api/hooks';
import { Loaded } from '../components/Loaded';

interface Props<T> {
  collection: string;
  poll?: (found: T) => number | false;
  children: (found: T) => ReactNode;
}

/** The thing that the address's `:id` names. Another id starts its children afresh. */
export function Addressed<T>({ collection, poll, children }: Props<T>) {
  const { id = '' } = useParams();
  const query = useGet<T>(`${collection}/${encodeURIComponent(id)}`, {}, { poll });
  return <Loaded query={query}>{(found) => <Fragment key={id}>{children(found)}</Fragment>}</Loaded>;
}
