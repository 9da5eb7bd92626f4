import { json, Refusal, type Grant, type SimulatedReply, type SimulatedRequest } from '../exchange.ts';
import type { DriveItem } from './drive.ts';
import type { Tenant } from './tenant.ts';

/** Ways in which one tenant differs from another. */
export interface Behaviour {
  /** `/content` redirects today, and is to send the bytes itself. */
  downloads: 'redirect' | 'direct';
  /** No page of a listing is longer, whatever `$top` asks. */
  longestPage: number;
  ignoresTop: boolean;
  /** The search service lists every file twice. */
  repeatsHits: boolean;
}

/** One request, and what answering it needs. */
export interface Call {
  request: SimulatedRequest;
  grant: Grant;
  tenant: Tenant;
  behaviour: Behaviour;
  graphOrigin: string;
  downloadUrl(item: DriveItem): string;
}

type Query = Pick<Call, 'request' | 'behaviour' | 'graphOrigin'>;

export const invalid = (message: string): Refusal => new Refusal(400, 'invalidRequest', message);

export const denied = (): Refusal => new Refusal(403, 'accessDenied', 'Access denied');

export function existing<T>(value: T | undefined): T {
  if (value === undefined) throw new Refusal(404, 'itemNotFound', 'The resource could not be found.');
  return value;
}

export function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw invalid('The address is not properly percent-encoded.');
  }
}

export function requireScope({ grant }: Call, ...anyOf: string[]): void {
  if (!anyOf.some((scope) => grant.scopes.includes(scope))) throw denied();
}

export function requireWorkAccount({ tenant }: Call): void {
  if (tenant.personal) throw new Refusal(400, 'BadRequest', 'This API is not supported for MSA accounts.');
}

export function allowOptions({ request }: Query, ...allowed: string[]): void {
  const names = [...request.url.searchParams.keys()];
  const odd = names.find((name, index) => !allowed.includes(name) || names.indexOf(name) !== index);
  if (odd !== undefined) throw invalid(`The query option '${odd}' is not supported here, or is repeated.`);
}

export function one(call: Query, resource: object, ...options: string[]): SimulatedReply {
  allowOptions(call, ...options);
  return json({ '@odata.context': `${call.graphOrigin}/v1.0/$metadata#entity`, ...resource });
}

export function page<Row>(
  call: Query,
  rows: Row[],
  show: (row: Row) => object,
  ...options: string[]
): SimulatedReply {
  allowOptions(call, '$top', '$skiptoken', ...options);
  const { pathname, searchParams } = call.request.url;
  const top = searchParams.get('$top') ?? '200';
  if (!/^[1-9]\d{0,2}$/.test(top)) throw invalid('$top must be from 1 to 999.');
  const token = Buffer.from(searchParams.get('$skiptoken') ?? '', 'base64url').toString() || 'Paged=0';
  if (!/^Paged=\d+$/.test(token)) throw invalid('The skip token is not valid.');

  const start = Number(token.slice('Paged='.length));
  const end =
    start + Math.min(call.behaviour.longestPage, call.behaviour.ignoresTop ? Infinity : Number(top));
  const next = new URLSearchParams(searchParams);
  next.set('$skiptoken', Buffer.from(`Paged=${end}`).toString('base64url'));
  return json({
    '@odata.context': `${call.graphOrigin}/v1.0/$metadata#collection`,
    ...(end < rows.length && { '@odata.nextLink': `${call.graphOrigin}${pathname}?${next.toString()}` }),
    value: rows.slice(start, end).map(show),
  });
}
