import { Failure, isFailure, type FailureCode } from '../core/failure.ts';
import type { Tokens } from '../microsoft/tokens.ts';

/** Replaces Graph's bare "not found" with what was looked for and where to look instead. */
export async function orNotFound<T>(work: Promise<T>, what: string, next: string): Promise<T> {
  try {
    return await work;
  } catch (cause) {
    throw isFailure(cause, 'not_found') ? new Failure('not_found', what, next, { cause }) : cause;
  }
}

/**
 * The result for the first address that Graph knows, or else the last one's failure. It answers 400 as well as
 * 404 to an address of the wrong kind, so both count as a miss, as do `otherMisses`.
 */
export async function firstKnown<T>(
  addresses: string[],
  get: (address: string) => Promise<T>,
  ...otherMisses: FailureCode[]
): Promise<T> {
  let failure: unknown;
  for (const address of addresses) {
    try {
      return await get(address);
    } catch (error) {
      if (!isFailure(error, 'not_found', 'bad_input', ...otherMisses)) throw error;
      failure = error;
    }
  }
  throw failure;
}

export type Account = Pick<Tokens, 'account'>;

export async function requireWorkAccount(tokens: Account, feature: string): Promise<void> {
  if (!(await tokens.account()).personal) return;
  throw new Failure(
    'unsupported',
    `${feature} not available on a personal Microsoft account, only on a work or school account.`,
    'Your OneDrive is: browse it with sharepoint__list_drive_items, search it with sharepoint__search_drive_items, or pass a link as url.',
  );
}
