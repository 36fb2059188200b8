import { ActionIcon } from '@mantine/core';
import { IconGripVertical } from '@tabler/icons-react';
import type { DragEvent, KeyboardEvent } from 'react';
import { flushSync } from 'react-dom';

const dragType = 'application/x-flatbed-position';

export interface Position {
  index: number;
  count: number;
  onMove: (from: number, to: number) => void;
}

/** The props of an item onto which another's handle can be dropped. Items must be siblings. */
export function dropTarget({ index, onMove }: Position) {
  return {
    'data-reorderable': true,
    onDragOver: (event: DragEvent) => {
      if (event.dataTransfer.types.includes(dragType)) event.preventDefault();
    },
    onDrop: (event: DragEvent) => {
      const from = event.dataTransfer.getData(dragType);
      if (from) onMove(Number(from), index);
    },
  };
}

/** Moves its item by dragging, or with the up and down arrows. */
export function ReorderHandle({ name, index, count, onMove }: Position & { name: string }) {
  const step = (event: KeyboardEvent) => {
    const to = index + ({ ArrowUp: -1, ArrowDown: 1 }[event.key] ?? 0);
    if (to === index || to < 0 || to >= count) return;
    event.preventDefault();
    const list = event.currentTarget.closest('[data-reorderable]')?.parentElement;
    flushSync(() => onMove(index, to));
    list?.querySelectorAll<HTMLElement>('[data-handle]')[to]?.focus();
  };
  return (
    <ActionIcon
      variant="subtle"
      color="gray"
      size={24}
      aria-label={`Move ${name}`}
      title="Drag, or press the up and down arrows"
      style={{ cursor: 'grab' }}
      data-handle
      draggable
      onKeyDown={step}
      onDragStart={(event) => {
        event.dataTransfer.setData(dragType, String(index));
        event.dataTransfer.setDragImage(
          event.currentTarget.closest('[data-reorderable]') ?? event.currentTarget,
          12,
          16,
        );
      }}
    >
      <IconGripVertical size={15} />
    </ActionIcon>
  );
}
