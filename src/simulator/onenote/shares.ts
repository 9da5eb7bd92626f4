import { unescape } from 'node:querystring';
import { graphError, json, type Grant, type SimulatedReply, type SimulatedRequest } from '../exchange.ts';
import type { Account } from './account.ts';
import { CID } from './ids.ts';
import { linksOf, shareLink } from './links.ts';
import { scopesOf } from './scopes.ts';

/** The drive item behind a notebook's `shareLink`. Undefined for any other request, which is SharePoint's. */
export function sharedNotebook(
  account: Account,
  { method, url }: SimulatedRequest,
  grant: Grant,
): SimulatedReply | undefined {
  const encoded = /^\/v1\.0\/shares\/u!([\w-]+)\/driveItem$/.exec(unescape(url.pathname))?.[1];
  if (method !== 'GET' || !encoded) return undefined;
  const link = Buffer.from(encoded, 'base64url').toString();
  const notebook = account.notebooks().find((each) => shareLink(each) === link);
  if (!notebook) return undefined;
  if (!scopesOf(grant).some((scope) => /^(files|sites)\./.test(scope))) {
    return graphError(403, 'accessDenied', 'Access denied.');
  }
  return json({
    id: account.kind === 'personal' ? notebook.id.slice(2) : `01${notebook.id.slice(2).replaceAll('-', '')}`,
    name: notebook.name,
    webUrl: linksOf(notebook).web,
    package: { type: 'oneNote' },
    parentReference: { driveId: CID },
  });
}
