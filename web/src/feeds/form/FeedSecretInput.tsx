import type { FeedSecret } from '../../api/types';
import { SecretInput } from '../../components/SecretInput';
import type { FeedForm } from './draft';

interface Props {
  form: FeedForm;
  name: FeedSecret;
  label: string;
  description?: string;
}

export function FeedSecretInput({ form: { saved, draft, change }, name, ...props }: Props) {
  return (
    <SecretInput
      {...props}
      stored={saved?.secrets.includes(name) ?? false}
      value={draft.secrets[name]}
      onChange={(secret) => change({ secrets: { ...draft.secrets, [name]: secret } })}
    />
  );
}
