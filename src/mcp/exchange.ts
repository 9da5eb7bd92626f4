import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import type { McpHttpHandler } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { legacyServer } from './legacy.ts';
import type { Toolbox } from './toolbox.ts';

const FIRST_MODERN_REVISION = '2026-07-28';

const ModernMessage = z.object({
  params: z.object({
    _meta: z.object({ 'io.modelcontextprotocol/protocolVersion': z.unknown().nonoptional() }),
  }),
});

/** The newer SDK takes no schema of ours for `tools/call`, so `arguments: null` is taken out ahead of it. */
const WithoutNullArguments = z.looseObject({
  params: z.looseObject({ arguments: z.null().transform(() => undefined) }),
});

/** Answers one POST of stateless Streamable HTTP, whose body has been parsed, in whichever revision it speaks. */
export type Exchange = (request: Request, parsedBody: unknown) => Promise<Response>;

export function httpExchange(toolbox: Toolbox): Exchange {
  let modern: Promise<McpHttpHandler> | undefined;

  return async (request, parsedBody) => {
    // Replies are always JSON, yet the SDK answers 406 to a client that does not also accept a stream.
    request.headers.set('accept', 'application/json, text/event-stream');

    if (isModern(request, parsedBody)) {
      modern ??= import('./modern.ts').then(({ modernHandler }) => modernHandler(toolbox));
      const message = WithoutNullArguments.safeParse(parsedBody).data ?? parsedBody;
      return (await modern).fetch(request, { parsedBody: message });
    }

    const server = legacyServer(toolbox);
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    try {
      return await transport.handleRequest(request, { parsedBody });
    } finally {
      await server.close();
    }
  };
}

/** The newer SDK has a test for this, but a server whose clients are all legacy should never have to load it. */
function isModern(request: Request, body: unknown): boolean {
  const revision = request.headers.get('mcp-protocol-version') ?? '';
  return revision >= FIRST_MODERN_REVISION || ModernMessage.safeParse(body).success;
}
