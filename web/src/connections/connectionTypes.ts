// How each type of connection is presented. What its keys are and mean comes from the server's declarations.
import {
  IconBrandAws,
  IconBrandAzure,
  IconBrandDatabricks,
  IconBrandGit,
  IconDatabase,
  IconFileDatabase,
  IconFolder,
  IconMail,
  IconPlug,
  IconServer,
  IconTransfer,
} from '@tabler/icons-react';
import type { Option } from '../api/types';
import type { Choice } from '../components/ChoiceCards';

interface ConnectionType extends Choice {
  holds: 'files' | 'tables' | 'mail';
  /** The keys that most connections state. */
  main: string[];
  /** Of the keys that are declared for every type, the others that mean something here. */
  also: string[];
}

const ofStores = ['path', 'datetime_as'];
const ofRemoteStores = [...ofStores, 'ca_file'];
const azure = {
  icon: IconBrandAzure,
  holds: 'files' as const,
  main: ['account', 'container', 'account_key', 'sas'],
  also: ofRemoteStores,
};

// prettier-ignore
const types: Record<string, ConnectionType> = {
  local: { label: 'File system', icon: IconFolder, holds: 'files', main: ['path'], also: [...ofStores, 'drives'] },
  azure_blob: { label: 'Azure Blob', ...azure },
  adls: { label: 'Azure Data Lake', ...azure },
  s3: { label: 'Amazon S3', icon: IconBrandAws, holds: 'files', main: ['bucket', 'region', 'access_key', 'secret_key'], also: ofRemoteStores },
  hdfs: { label: 'HDFS', icon: IconServer, holds: 'files', main: ['url', 'user', 'token', 'password'], also: ofRemoteStores },
  dbfs: { label: 'Databricks', icon: IconBrandDatabricks, holds: 'files', main: ['url', 'token'], also: ofRemoteStores },
  sftp: { label: 'SFTP', icon: IconTransfer, holds: 'files', main: ['host', 'port', 'user', 'password', 'host_key'], also: ofStores },
  git: { label: 'Git repository', icon: IconBrandGit, holds: 'files', main: ['url', 'ref', 'user', 'token'], also: ['path', 'password', 'ca_file'] },
  postgresql: { label: 'PostgreSQL', icon: IconDatabase, holds: 'tables', main: ['host', 'port', 'database', 'user', 'password'], also: ['url', 'ca_file'] },
  sqlite: { label: 'SQLite', icon: IconFileDatabase, holds: 'tables', main: ['path'], also: [] },
  smtp: { label: 'Mail server', icon: IconMail, holds: 'mail', main: ['url', 'user', 'password'], also: ['ca_file'] },
};

export function connectionType(type: string): ConnectionType {
  return types[type] ?? { label: type, icon: IconPlug, holds: 'files', main: [], also: [] };
}

/** A key that is declared for every type applies to all, unless it is listed above for only some. */
export function appliesTo(type: string, { key, formats }: Option): boolean {
  if (formats.length > 0) return formats.includes(type);
  const lists = ({ main, also }: ConnectionType) => main.includes(key) || also.includes(key);
  return lists(connectionType(type)) || !Object.values(types).some(lists);
}
