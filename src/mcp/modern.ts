import { createMcpHandler, ProtocolError, ProtocolErrorCode, Server } from '@modelcontextprotocol/server';
import type { McpHttpHandler } from '@modelcontextprotocol/server';
import { MINUTE } from '../core/clock.ts';
import { serverInfo, unknownTool } from './protocol.ts';
import type { Toolbox } from './toolbox.ts';

/** Serves revision 2026-07-28, which `@modelcontextprotocol/sdk` does not speak. */
export function modernHandler(toolbox: Toolbox): McpHttpHandler {
  return createMcpHandler(() => modernServer(toolbox), { legacy: 'reject' });
}

function modernServer(toolbox: Toolbox): Server {
  const server = new Server(serverInfo, {
    // With `listChanged`, clients would hold a stream open and keep a Cloud Run instance billed.
    capabilities: { tools: {} },
    instructions: toolbox.instructions,
    cacheHints: { 'tools/list': { ttlMs: 5 * MINUTE, cacheScope: 'private' } },
  });
  server.setRequestHandler('tools/list', () => ({ tools: toolbox.list() }));
  server.setRequestHandler('tools/call', ({ params }) => {
    const tool = toolbox.find(params.name);
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, unknownTool(params.name));
    return toolbox.call(tool, params.arguments);
  });
  return server;
}
