import { IconChecklist, IconFilter, IconTransform } from '@tabler/icons-react';

export const stepKinds = {
  validation: {
    label: 'Validation',
    description: 'Checks each row.',
    icon: IconChecklist,
    blank: 'rules: []\n',
  },
  filter: { label: 'Filter', description: 'Keeps or removes rows.', icon: IconFilter, blank: 'filter: []\n' },
  transformation: {
    label: 'Transformation',
    description: 'Shapes the columns.',
    icon: IconTransform,
    blank: 'columns:\n  "*": "*"\n',
  },
};
