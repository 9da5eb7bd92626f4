import { limits, tooLarge } from '../core/limits.ts';
import { version } from '../core/version.ts';

export const serverInfo = { name: 'onenote-mcp', title: 'OneNote', version };

export const unknownTool = (name: string): string =>
  `There is no tool named ${JSON.stringify(name.slice(0, 64))} here. tools/list names those that exist.`;

export const requestTooLarge = tooLarge(
  'The request',
  limits.requestBytes,
  'Send less at once: split long text over several calls, and attach smaller files.',
).message;

/** An error for a message that was refused before its id was read. */
export const rpcError = (code: number, message: string): object => ({
  jsonrpc: '2.0',
  id: null,
  error: { code, message },
});
