import { Tooltip } from '@mantine/core';
import { memo } from 'react';
import type { Preview, PreviewCell, Problem } from '../api/types';
import { kindOf } from '../definitions/fieldTypes';
import classes from './preview.module.css';

const standIns = { null: 'null', hidden: 'hidden', not_computed: '–' };

interface CellProps {
  cell: PreviewCell;
  problems: Problem[];
  numeric?: boolean;
  span?: number;
}

function Cell({ cell: { state, text, severity }, problems, numeric, span }: CellProps) {
  const element = (
    <td
      colSpan={span}
      data-severity={severity}
      data-numeric={numeric || undefined}
      tabIndex={severity ? 0 : undefined}
    >
      {state === 'value' ? text : <i>{standIns[state]}</i>}
    </td>
  );
  if (!severity || problems.length === 0) return element;
  return (
    <Tooltip
      label={problems.map(({ message }) => message).join('\n')}
      className="message"
      multiline
      maw={360}
      events={{ hover: true, focus: true, touch: true }}
    >
      {element}
    </Tooltip>
  );
}

interface Props {
  label: string;
  preview: Preview;
  height: string;
  removed?: Set<number>;
}

/** The rows of each record type, with what is wrong marked. */
export const PreviewTable = memo(function PreviewTable({ label, preview, height, removed }: Props) {
  const rowsOf = Map.groupBy(preview.rows, ({ table }) => table);
  const byLine = Map.groupBy(preview.problems, ({ line }) => line);
  return (
    <div
      className={classes.rows}
      style={{ maxHeight: height }}
      tabIndex={0}
      role="group"
      aria-label={`${label}: table`}
    >
      {preview.tables.map(({ name, columns }, table) => (
        <table key={table} hidden={preview.rows.length > 0 && !rowsOf.has(table)}>
          {preview.tables.length > 1 && <caption>{name}</caption>}
          <thead>
            <tr>
              <th scope="col">Line</th>
              {columns.map((column, index) => (
                <th key={index} scope="col" data-numeric={kindOf(column.type) === 'number' || undefined}>
                  {column.name} <small>{column.type}</small>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rowsOf.get(table)?.map(({ line, cells, record, severity }, position) => {
              const problems = byLine.get(line) ?? [];
              return (
                <tr key={position} data-removed={removed?.has(line) || undefined}>
                  <th scope="row" data-severity={severity}>
                    {line}
                  </th>
                  {cells.length === 0 && (
                    <Cell cell={{ ...record, severity }} problems={problems} span={columns.length} />
                  )}
                  {cells.map((cell, index) => (
                    <Cell
                      key={index}
                      cell={cell}
                      numeric={kindOf(columns[index]?.type ?? '') === 'number'}
                      problems={problems.filter(({ field }) => field === columns[index]?.name)}
                    />
                  ))}
                </tr>
              );
            })}
          </tbody>
        </table>
      ))}
    </div>
  );
});
