import { styleText } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { CallToolResultSchema } from '@modelcontextprotocol/sdk/types.js';
import type { z } from 'zod';
import { Failure } from '../../core/failure.ts';
import { version } from '../../core/version.ts';
import { endpointPaths, type EndpointName } from '../../mcp/endpoint.ts';
import type { OpenServer } from './demo-server.ts';

const LONGEST_ARGUMENT = 44;
const FULL_LINE = /(?=.{91})(.{1,90}) /g;

export const heading = (text: string): void => console.log(`\n${styleText('bold', text)}`);

export function show(...texts: string[]): void {
  const lines = texts.join('\n').replace(FULL_LINE, '$1\n  ').split('\n');
  for (const line of lines) console.log(`    ${line}`.trimEnd());
}

/** An MCP client of one endpoint that prints each call as it makes it. */
export class PrintingClient implements AsyncDisposable {
  readonly #client = new Client({ name: 'onenote-mcp-demo', version });

  static async connect(running: OpenServer, endpoint: EndpointName): Promise<PrintingClient> {
    const client = new PrintingClient();
    const url = new URL(running.server.url + endpointPaths[endpoint]);
    const headers = { authorization: `Bearer ${await running.accessToken(endpoint)}` };
    await client.#client.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers } }));
    return client;
  }

  /** The part of the result that `schema` asks for, and its images. */
  async call<T>(
    name: string,
    args: Record<string, unknown>,
    schema: z.ZodType<T>,
  ): Promise<T & { images: { mimeType: string; data: string }[] }> {
    const shownArgs = Object.entries(args).map(([key, value]) => `${key}: ${JSON.stringify(value, shorten)}`);
    console.log(`  ${styleText('cyan', `> ${name}`)} ${styleText('dim', shownArgs.join(', '))}`.trimEnd());

    const { content, isError } = CallToolResultSchema.parse(
      await this.#client.callTool({ name, arguments: args }),
    );
    const text = content.find((block) => block.type === 'text')?.text ?? '';
    if (isError) throw new Failure('unavailable', `The tour stopped at ${name}.`, text);
    return { ...schema.parse(JSON.parse(text)), images: content.filter((block) => block.type === 'image') };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#client.close();
  }
}

const shorten = (_key: string, value: unknown): unknown =>
  typeof value === 'string' && value.length > LONGEST_ARGUMENT ? `${value.slice(0, 20)}…` : value;
