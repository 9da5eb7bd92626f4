import { z } from 'zod';
import type { Tool } from './tool.ts';

export type ToolDescription = Omit<Tool<never>, 'run'>;

export interface ListedTool {
  name: string;
  title: string;
  description: string;
  inputSchema: { type: 'object' };
  outputSchema?: { type: 'object' };
  annotations: { readOnlyHint: boolean; destructiveHint: boolean; openWorldHint: boolean };
}

const cursor = z.string().optional().describe('A nextCursor from this tool. Continues that call.');

/** A tool as `tools/list` shows it. Output schemas are left out as a rule: they cost tokens, and clients trip over them. */
export function listedTool(tool: ToolDescription): ListedTool {
  const { name, title, description, effect, input, position } = tool;
  return {
    name,
    title,
    description,
    inputSchema: schemaOf(position ? z.object({ ...input.shape, cursor }) : input),
    ...(tool.listsOutput && { outputSchema: schemaOf(tool.output) }),
    annotations: {
      readOnlyHint: effect === 'read',
      destructiveHint: effect === 'change',
      openWorldHint: false,
    },
  };
}

function schemaOf(shape: z.ZodObject): { type: 'object' } {
  // Some clients refuse a schema that names its dialect.
  const { $schema: _, ...schema } = z.toJSONSchema(shape, {
    io: 'input',
    override: ({ jsonSchema }) => dropNoise(jsonSchema),
  });
  return { ...schema, type: 'object' };
}

/** Removes what zod adds and a model has no use for. */
function dropNoise(schema: z.core.JSONSchema.BaseSchema): void {
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
  // A model cannot count characters, and a refusal names the limit.
  delete schema.minLength;
  delete schema.maxLength;
  if (schema.format) delete schema.pattern;
  if (schema.additionalProperties === false) delete schema.additionalProperties;
}
