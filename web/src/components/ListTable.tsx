import { Anchor, Table, Text, VisuallyHidden } from '@mantine/core';
import type { Key, ReactNode } from 'react';
import { Link } from 'react-router';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Numbers and actions stand on the right, and actions have no visible title. */
  kind?: 'number' | 'actions';
  width?: number | string;
}

interface Props<Row> {
  label: string;
  rows: Row[];
  rowKey: (row: Row, index: number) => Key;
  /** Those that are false are left out. */
  columns: (Column<Row> | false)[];
}

export function ListTable<Row>({ label, rows, rowKey, columns }: Props<Row>) {
  const shown = columns.filter((column) => column !== false);
  return (
    <Table.ScrollContainer minWidth={shown.length * 90} type="native">
      <Table aria-label={label} highlightOnHover>
        <Table.Thead>
          <Table.Tr>
            {shown.map(({ title, kind, width }) => (
              <Table.Th key={title} ta={kind && 'right'} w={width}>
                {kind === 'actions' ? <VisuallyHidden>{title}</VisuallyHidden> : title}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row, index) => (
            <Table.Tr key={rowKey(row, index)}>
              {shown.map(({ title, kind, cell }) => (
                <Table.Td key={title} ta={kind && 'right'} style={kind && { whiteSpace: 'nowrap' }}>
                  {cell(row)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}

export const byId = ({ id }: { id: number }) => id;

/** A row's name, with a line below it. */
export function NameCell({ name, to, detail }: { name: string; to?: string; detail?: ReactNode }) {
  return (
    <div className="message">
      {to ? (
        <Anchor component={Link} to={to} size="sm" fw={600}>
          {name}
        </Anchor>
      ) : (
        <Text size="sm" fw={600}>
          {name}
        </Text>
      )}
      <Text size="xs" c="dimmed" lineClamp={2}>
        {detail}
      </Text>
    </div>
  );
}

export function Dimmed({ children = '—' }: { children?: ReactNode }) {
  return (
    <Text span c="dimmed" size="sm">
      {children}
    </Text>
  );
}
