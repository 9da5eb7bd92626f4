import type { z } from 'zod';
import { Failure } from '../core/failure.ts';
import type { Tool } from './tool.ts';

export type Arguments = Record<string, unknown>;

type Parsed = Pick<Tool<never>, 'name' | 'input' | 'position'>;

const ISSUES_SHOWN = 8;

/**
 * Parses a call's arguments, or fails naming each bad one. Models write null for an argument that they mean to
 * leave out, so a null that the schema refuses is first removed from `args`.
 */
export function parseArguments(tool: Parsed, args: Arguments): Arguments {
  const first = tool.input.safeParse(args, { reportInput: true });
  if (first.success) return first.data;

  for (const issue of first.error.issues) if (issue.input === null) removeField(args, issue.path);
  const second = tool.input.safeParse(args, { reportInput: true });
  if (second.success) return second.data;

  const faults = second.error.issues.map((issue) => describe(issue, tool));
  if (faults.length > ISSUES_SHOWN) faults.splice(ISSUES_SHOWN, Infinity, 'There are more');
  throw new Failure(
    'bad_input',
    `Bad arguments. ${faults.map((fault) => fault.replace(/\.?$/, '.')).join(' ')}`,
    `Correct them and call ${tool.name} again.`,
  );
}

function removeField(holder: unknown, [key, ...rest]: PropertyKey[]): void {
  if (key === undefined || typeof holder !== 'object' || holder === null) return;
  if (rest.length > 0) removeField(Reflect.get(holder, key), rest);
  else if (!Array.isArray(holder)) Reflect.deleteProperty(holder, key);
}

function describe(issue: z.core.$ZodIssue, { input, position }: Parsed): string {
  const name = issue.path.map(String).join('.');
  if (name) {
    const missing = issue.input === undefined && issue.code !== 'custom';
    return missing ? `${name} is required` : `${name}: ${issue.message}`;
  }
  if (issue.code !== 'unrecognized_keys') return issue.message;
  const known = [...Object.keys(input.shape), ...(position ? ['cursor'] : [])].join(', ') || 'none';
  return `There is no argument ${issue.keys.join(' or ').slice(0, 200)}; this tool takes ${known}`;
}
