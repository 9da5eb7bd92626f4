import { Failure } from '../core/failure.ts';
import type { Tokens } from './tokens.ts';

const refuse = (): Promise<never> =>
  Promise.reject(
    new Failure(
      'unsupported',
      'That is not among the files that this server reads, and it has no Microsoft account to ask.',
      'List or search again. get_status names the files that could not be read.',
    ),
  );

/** For a server that reads OneNote's files from a disk. Without a token, no request can leave it. */
export const refusingTokens: Tokens = {
  accessToken: refuse,
  account: refuse,
  grantedScopes: () => Promise.resolve([]),
  awaitsFirstSignIn: () => Promise.resolve(false),
};
