import type { ZodType } from 'zod';
import { Refusal, type Grant, type SimulatedRequest } from '../exchange.ts';
import type { Account } from './account.ts';
import { looksLikeId } from './ids.ts';
import { rootOf, type Item, type Page, type Root, type Section } from './tree.ts';

/** A request to one root's OneNote, whose token has the scope for it. */
export interface Call {
  account: Account;
  request: SimulatedRequest;
  grant: Grant;
  version: string;
  root: Root;
}

export const badRequest = (message: string): Refusal => new Refusal(400, 'BadRequest', message);

export const notFound = (): Refusal => new Refusal(404, '20102', 'The specified resource ID does not exist.');

export const rootUrl = ({ account, version }: Call, root: Root): string =>
  `${account.contents.origin}/${version}/${root.type}s/${root.id}/onenote`;

/** An id means nothing outside its own root. */
export function itemOf<T extends Item['type']>(call: Call, type: T, id: string): Extract<Item, { type: T }> {
  if (!looksLikeId(id)) throw new Refusal(400, '20112', 'Invalid entity ID.');
  const item = call.account.byId(id);
  if (item?.type !== type || rootOf(item) !== call.root) throw notFound();
  return item as Extract<Item, { type: T }>;
}

export function unlocked(section: Section): Section {
  if (section.encrypted) throw new Refusal(403, '20185', 'Encrypted sections are not accessible.');
  return section;
}

export function pageOf(call: Call, id: string): Page {
  const page = itemOf(call, 'page', id);
  if (call.account.clock.now() < (page.unservedUntil ?? 0)) throw notFound();
  unlocked(page.parent);
  return page;
}

export const mediaTypeOf = ({ headers }: SimulatedRequest): string | undefined =>
  headers['content-type']?.split(';')[0]?.trim().toLowerCase();

export function parseJson<T>(text: string, schema: ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw new Refusal(400, '20020', 'The JSON is malformed, or not what this request takes.');
  }
}

export function jsonBody<T>({ request }: Call, schema: ZodType<T>): T {
  if (mediaTypeOf(request) !== 'application/json') throw badRequest('The body must be application/json.');
  return parseJson(request.body.toString(), schema);
}
