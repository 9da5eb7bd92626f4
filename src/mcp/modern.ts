import { createMcpHandler, ProtocolError, ProtocolErrorCode, Server } from '@modelcontextprotocol/server';
import type { McpHttpHandler } from '@modelcontextprotocol/server';
import { MINUTE } from '../core/clock.ts';
import { getPrompt, listedPrompts } from './prompts.ts';
import { serverInfo, unknownTool } from './protocol.ts';
import type { Toolbox } from './toolbox.ts';

const LIST_CACHING = { ttlMs: 5 * MINUTE, cacheScope: 'private' } as const;

const invalidParams = (message: string): Error => new ProtocolError(ProtocolErrorCode.InvalidParams, message);

/** Serves revision 2026-07-28, which `@modelcontextprotocol/sdk` does not speak. */
export function modernHandler(toolbox: Toolbox): McpHttpHandler {
  return createMcpHandler(() => modernServer(toolbox), { legacy: 'reject' });
}

function modernServer(toolbox: Toolbox): Server {
  const { instructions, capabilities, prompts } = toolbox;
  const cacheHints = { 'tools/list': LIST_CACHING, 'prompts/list': LIST_CACHING };
  const server = new Server(serverInfo, { capabilities, instructions, cacheHints });
  server.setRequestHandler('tools/list', () => ({ tools: toolbox.list() }));
  server.setRequestHandler('tools/call', ({ params }) => {
    const tool = toolbox.find(params.name);
    if (!tool) throw invalidParams(unknownTool(params.name));
    return toolbox.call(tool, params.arguments);
  });
  if (capabilities.prompts) {
    server.setRequestHandler('prompts/list', () => ({ prompts: listedPrompts(prompts) }));
    server.setRequestHandler('prompts/get', ({ params }) => getPrompt(prompts, params, invalidParams));
  }
  return server;
}
