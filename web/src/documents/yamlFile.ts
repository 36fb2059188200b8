// A document as a file, which the command line reads too. Only there is its name a key.
import { isMap, Pair } from 'yaml';
import type { Document } from '../api/types';
import { asText, createNode, editYaml, readYaml, setYaml } from '../yaml/document';
import type { Draft } from './draft';

export const yamlExtensions = '.yaml,.yml,.json';
const maxBytes = 1 << 20;

export function stem(fileName: string): string {
  return fileName.replace(/(?<=.)\.[^.]*$/, '');
}

export function splitName(text: string): { name: string; yaml: string } {
  const { name } = readYaml(text).keys;
  return { name: asText(name), yaml: name === undefined ? text : setYaml(text, ['name'], undefined) };
}

export async function importYaml(file: File) {
  if (file.size > maxBytes) throw new Error(`${file.name} is larger than 1 MiB, which no definition is.`);
  const text = await file.text();
  const { error } = readYaml(text);
  if (error) throw new Error(`${file.name} cannot be imported. ${error}`);
  const { name, yaml } = splitName(text);
  return { name: name || stem(file.name), yaml };
}

function withName(yaml: string, name: string): string {
  if (readYaml(yaml).error) return yaml;
  return editYaml(splitName(yaml).yaml, (document) => {
    if (isMap(document.contents))
      document.contents.items.unshift(new Pair('name', createNode(document, name)));
  });
}

export function exportYaml(kind: Document['kind'], { name, yaml }: Draft) {
  const file = new Blob([kind === 'definition' ? withName(yaml, name) : yaml], { type: 'application/yaml' });
  const link = document.createElement('a');
  link.href = URL.createObjectURL(file);
  link.download = `${name}.yaml`;
  link.click();
  URL.revokeObjectURL(link.href);
}
