import type { ServerResponse } from 'node:http';
import { version } from '../core/version.ts';

export const healthPaths = ['/health', '/healthz'];

export function sendHealth(response: ServerResponse): void {
  response.setHeader('Content-Type', 'application/json; charset=utf-8');
  response.setHeader('Cache-Control', 'no-store');
  response.end(JSON.stringify({ status: 'ok', version }));
}
