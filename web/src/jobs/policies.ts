import type { Job } from '../api/types';

export const onFailure: Record<Job['on_failure'], string> = {
  stop: 'Stop the job',
  continue: 'Go on with the next',
};

export const mailWhen: Record<Job['mail'], string> = {
  never: 'Never',
  failure: 'On failure',
  always: 'On success or failure',
};
