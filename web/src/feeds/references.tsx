// Links to the definitions and steps that a feed uses.
import { Anchor } from '@mantine/core';
import { Link } from 'react-router';
import { useGet } from '../api/hooks';
import type { Document, Reference } from '../api/types';
import { Dimmed } from '../components/ListTable';

function DocumentLink({
  collection,
  reference: { id, version },
}: {
  collection: string;
  reference: Reference;
}) {
  const path = `${collection}/${id}`;
  const name = useGet<Document>(path).data?.name;
  if (name === undefined) return <Dimmed />;
  return (
    <Anchor component={Link} to={path} inherit display="block">
      {name}
      {version !== null && ` v${version}`}
    </Anchor>
  );
}

export function DefinitionLink({ reference }: { reference: Reference | null }) {
  return reference ? <DocumentLink collection="/definitions" reference={reference} /> : <Dimmed>None</Dimmed>;
}

export function StepLinks({ references }: { references: Reference[] }) {
  if (references.length === 0) return <Dimmed>None</Dimmed>;
  return references.map((reference) => (
    <DocumentLink key={reference.id} collection="/steps" reference={reference} />
  ));
}
