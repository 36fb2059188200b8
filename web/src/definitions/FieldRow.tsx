import { Autocomplete, Checkbox, Group, NativeSelect, TextInput } from '@mantine/core';
import { IconAdjustmentsHorizontal, IconX } from '@tabler/icons-react';
import { memo } from 'react';
import { IconButton } from '../components/IconButton';
import { dropTarget, type Position, ReorderHandle } from '../components/ReorderHandle';
import { isSame } from '../documents/draft';
import { asText, type Mapping } from '../yaml/document';
import { defaultDecimal, patternsOf, typeChoices } from './fieldTypes';
import { isYes } from './formats';

const inTable = ['name', 'type', 'pattern', 'length', 'mandatory'];

interface Props extends Position {
  field: Mapping;
  fixed: boolean;
  onChange: (index: number, changes: Mapping) => void;
  onRemove: (index: number) => void;
  onOpen: (index: number) => void;
  onAdd: () => void;
}

/** Every keystroke parses the document anew, and a file may have hundreds of fields. */
function isUnchanged(old: Props, next: Props): boolean {
  return Object.entries(next).every(([key, value]) =>
    key === 'field' ? isSame(old.field, value) : old[key as keyof Props] === value,
  );
}

export const FieldRow = memo(function FieldRow({
  field,
  fixed,
  onChange,
  onRemove,
  onOpen,
  onAdd,
  ...position
}: Props) {
  const { index, count } = position;
  const label = `field ${index + 1}`;
  const set = (key: string, value: string) => onChange(index, { [key]: value || undefined });
  const type = asText(field.type) || 'string';
  const digits = /^decimal\((.*)\)$/.exec(type)?.[1];
  const choice = digits === undefined ? type : defaultDecimal;
  const patterns = patternsOf(type);
  const hasMore = Object.keys(field).some((key) => !inTable.includes(key));
  return (
    <tr {...dropTarget(position)}>
      <td>
        <ReorderHandle name={label} {...position} />
      </td>
      <td>
        <TextInput
          size="xs"
          aria-label={`Name of ${label}`}
          error={!field.name}
          value={asText(field.name)}
          onChange={(event) => onChange(index, { name: event.currentTarget.value })}
          onKeyDown={({ key }) => {
            if (key === 'Enter' && index === count - 1) onAdd();
          }}
        />
      </td>
      <td>
        <NativeSelect
          size="xs"
          w={104}
          aria-label={`Type of ${label}`}
          data={typeChoices.some(({ value }) => value === choice) ? typeChoices : [...typeChoices, choice]}
          value={choice}
          onChange={({ currentTarget: { value } }) => onChange(index, { type: value, pattern: undefined })}
        />
      </td>
      <td>
        {patterns && (
          <Autocomplete
            size="xs"
            aria-label={`Pattern of ${label}`}
            placeholder="Detect"
            data={patterns}
            comboboxProps={{ width: 220, position: 'bottom-start', keepMounted: false }}
            value={asText(field.pattern)}
            onChange={(pattern) => set('pattern', pattern)}
          />
        )}
        {digits !== undefined && (
          <TextInput
            size="xs"
            aria-label={`Digits and decimals of ${label}`}
            title="All digits, and how many of them are decimals"
            value={digits}
            onChange={(event) => set('type', `decimal(${event.currentTarget.value})`)}
          />
        )}
      </td>
      {fixed && (
        <td>
          <TextInput
            size="xs"
            w={52}
            inputMode="numeric"
            aria-label={`Length of ${label}`}
            error={!field.length}
            value={asText(field.length)}
            onChange={(event) => set('length', event.currentTarget.value)}
          />
        </td>
      )}
      <td>
        <Group justify="center">
          <Checkbox
            size="xs"
            radius="sm"
            aria-label={`Field ${index + 1} is mandatory`}
            checked={isYes(field.mandatory)}
            onChange={(event) => set('mandatory', event.currentTarget.checked ? 'true' : '')}
          />
        </Group>
      </td>
      <td>
        <Group gap={0} wrap="nowrap">
          <IconButton
            icon={IconAdjustmentsHorizontal}
            label={`Checks and options of ${label}`}
            size={26}
            {...(hasMore && { variant: 'light', color: 'blue' })}
            onClick={() => onOpen(index)}
          />
          <IconButton icon={IconX} label={`Remove ${label}`} size={26} onClick={() => onRemove(index)} />
        </Group>
      </td>
    </tr>
  );
}, isUnchanged);
