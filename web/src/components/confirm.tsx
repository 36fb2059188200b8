import { Text } from '@mantine/core';
import { modals } from '@mantine/modals';
import type { ReactNode } from 'react';

interface Question {
  title: string;
  message: ReactNode;
  /** The label of the button that goes ahead. */
  action: string;
  danger?: boolean;
  onConfirm: () => void;
}

export function confirm({ title, message, action, danger = true, onConfirm }: Question) {
  modals.openConfirmModal({
    title,
    children: <Text size="sm">{message}</Text>,
    labels: { confirm: action, cancel: 'Cancel' },
    confirmProps: { color: danger ? 'red' : undefined },
    onConfirm,
  });
}
