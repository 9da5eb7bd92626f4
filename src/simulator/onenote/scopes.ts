import { Refusal, type Grant } from '../exchange.ts';
import type { Account } from './account.ts';
import type { Root } from './tree.ts';

/** In lower case, without Graph's URL in front. */
export const scopesOf = (grant: Grant): string[] =>
  grant.scopes.map((scope) => scope.toLowerCase().replace(/^.*\//, ''));

export function requireScope(account: Account, grant: Grant, root: Root, access: 'read' | 'write'): void {
  const notes = scopesOf(grant).filter((scope) => /^notes\.read(write)?(\.all)?$/.test(scope));
  const wide = notes.filter((scope) => scope.endsWith('.all'));
  const narrow = notes.filter((scope) => !wide.includes(scope));
  const personal = account.kind === 'personal';
  if (personal && wide.length > 0 && narrow.length === 0) {
    throw new Refusal(401, '40001', 'The request does not contain a valid authentication token.');
  }
  const needsWide = root.type !== 'user' || account.quirks.needsAllScope;
  const atWork = needsWide ? wide : notes;
  const usable = personal ? narrow : atWork;
  if (!usable.some((scope) => access === 'read' || scope.includes('readwrite'))) {
    throw new Refusal(403, '40004', 'The token lacks the scope that this request needs.');
  }
}
