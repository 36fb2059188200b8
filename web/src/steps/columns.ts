import type { Preview } from '../api/types';
import { type Kind, kindOf } from '../definitions/fieldTypes';
import { fieldsOf } from '../definitions/formats';
import { asText, readYaml } from '../yaml/document';

/** What the pickers of a step can choose from. */
export interface Columns {
  names: string[];
  kindOf: (name: string) => Kind;
}

/** Those of the preview, which knows the types that are worked out, or else the definition's fields. */
export function columnsOf(definition: string, preview: Preview | undefined): Columns {
  const previewed = preview?.tables.flatMap(({ columns }) => columns) ?? [];
  const declared = fieldsOf(readYaml(definition).keys).map(({ name, type }) => ({
    name: asText(name),
    type: asText(type),
  }));
  const types = new Map([...declared, ...previewed].map(({ name, type }) => [name, type]));
  return { names: [...types.keys()], kindOf: (name) => kindOf(types.get(name) ?? '') };
}
