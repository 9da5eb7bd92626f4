import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  ErrorCode,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  ListToolsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { z } from 'zod';
import type { Arguments } from './arguments.ts';
import { getPrompt, listedPrompts } from './prompts.ts';
import { serverInfo, unknownTool } from './protocol.ts';
import type { Toolbox } from './toolbox.ts';

/** Left to itself, the SDK builds a validator for each server, and so for each request. */
const jsonSchemaValidator = new AjvJsonSchemaValidator();

/** Lets `arguments: null` pass as none. The SDK then checks the request again, and refuses any other kind by name. */
const LenientCall = CallToolRequestSchema.extend({
  params: CallToolRequestSchema.shape.params.extend({
    arguments: z
      .custom<Arguments | null>()
      .transform((args) => args ?? undefined)
      .optional(),
  }),
});

/** Not an McpError, which puts its code before its message, as the client then does again. */
const invalidParams = (message: string): Error =>
  Object.assign(new Error(message), { code: ErrorCode.InvalidParams });

/** A server for the revisions up to 2025-11-25, good for one connection or one HTTP request. */
export function legacyServer(toolbox: Toolbox): Server {
  const { instructions, capabilities, prompts } = toolbox;
  const server = new Server(serverInfo, { capabilities, instructions, jsonSchemaValidator });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: toolbox.list() }));
  server.setRequestHandler(LenientCall, ({ params }) => {
    const tool = toolbox.find(params.name);
    if (!tool) throw invalidParams(unknownTool(params.name));
    return toolbox.call(tool, params.arguments);
  });
  if (capabilities.prompts) {
    server.setRequestHandler(ListPromptsRequestSchema, () => ({ prompts: listedPrompts(prompts) }));
    server.setRequestHandler(GetPromptRequestSchema, ({ params }) =>
      getPrompt(prompts, params, invalidParams),
    );
  }
  return server;
}
