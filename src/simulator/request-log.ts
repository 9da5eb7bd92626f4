import type { IncomingHttpHeaders } from 'node:http';
import { unescape } from 'node:querystring';
import type { SimulatedRequest } from './exchange.ts';

/** `drive` is Graph for notebooks' folders and files, and `download` the host that any file's redirect leads to. */
export type Service = 'onenote' | 'sharepoint' | 'drive' | 'entra' | 'download';

export interface LoggedRequest {
  service: Service;
  method: string;
  /** Decoded, such as `/v1.0/me/onenote/notebooks`. */
  path: string;
  query: Record<string, string>;
  /** Method, path and query on one decoded line: what faults match against. */
  line: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** Undefined while the request is held, and for good if it was reset or left hanging. */
  status: number | undefined;
}

export function logEntry(service: Service, { method, url, headers, body }: SimulatedRequest): LoggedRequest {
  const path = unescape(url.pathname);
  const search = [...url.searchParams].map((pair) => pair.join('=')).join('&');
  const line = `${method} ${path}${search && `?${search}`}`;
  const query = Object.fromEntries(url.searchParams);
  return { service, method, path, query, line, headers, body, status: undefined };
}
