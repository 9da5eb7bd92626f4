import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { z } from 'zod';
import { program } from '../../src/cli/commands.ts';
import { settings } from '../../src/config/settings.ts';
import { endpointNames, endpointPaths } from '../../src/mcp/endpoint.ts';
import { startApp } from '../support/app.ts';
import { routesOf } from '../support/routes.ts';

export const lowerBounds = ['minimum', 'minLength', 'minItems'] as const;
export const upperBounds = ['maximum', 'maxLength', 'maxItems'] as const;
const bounds = [...lowerBounds, ...upperBounds];

/** What is promised of one thing that a user's program can name. */
export interface Terms extends Partial<Record<(typeof bounds)[number], number>> {
  types?: string[];
  values?: unknown[];
  required?: true;
  default?: unknown;
}

/** By names such as "/mcp list_pages takes top", whose last word is a part of what the others name. */
export type Surface = Record<string, Terms>;

export const isResult = (name: string) => name.split(' ')[2] === 'returns';

type Entry = [name: string, terms: Terms];
type Schema = z.core.JSONSchema.JSONSchema;

const folder = new URL('../fixtures/compatibility/', import.meta.url);

/** Every interface that has been recorded, by its file's name. The first release's is `surface.json`. */
export function recordedSurfaces(): Map<string, Surface> {
  const names = readdirSync(folder).filter((name) => name.startsWith('surface'));
  return new Map(names.map((name) => [name, JSON.parse(readFileSync(new URL(name, folder), 'utf8'))]));
}

export async function currentSurface(): Promise<Surface> {
  await using app = await startApp({ signedIn: false });
  const tools = endpointNames.flatMap((endpoint) => {
    const toolbox = app.app.endpoints[endpoint];
    return toolbox.list().flatMap(({ name, inputSchema }): Entry[] => {
      const output = z.toJSONSchema(toolbox.find(name)!.output, { unrepresentable: 'any' });
      const tool = `${endpointPaths[endpoint]} ${name}`;
      return [...described(`${tool} takes`, inputSchema), ...described(`${tool} returns`, output)];
    });
  });
  const entries: Entry[] = [
    ...tools,
    ...routesOf(app.server.routes.router).map((route): Entry => [`route ${route}`, {}]),
    ...Object.entries(settings).map(([name, setting]): Entry => [
      `setting ${name}`,
      'default' in setting ? { default: setting.default } : {},
    ]),
    ...commands(program.name(), program),
  ];
  return JSON.parse(JSON.stringify(Object.fromEntries(entries)));
}

/** One line a name, so that a change reads well in a diff. */
export function saveSurface(surface: Surface, name: string) {
  const lines = Object.entries(surface).map((entry) => entry.map((part) => JSON.stringify(part)).join(': '));
  writeFileSync(new URL(name, folder), `{\n${lines.toSorted().join(',\n')}\n}\n`);
}

function described(name: string, schema: Schema, required = false): Entry[] {
  const forms = formsOf(schema);
  const values = forms.flatMap((form) => form.enum ?? ('const' in form ? [form.const] : []));
  const types = forms.flatMap((form) => form.type ?? []);
  const terms: Terms = {
    types: types.length > 0 ? [...new Set(types)] : undefined,
    values: values.length > 0 ? values : undefined,
    required: required || undefined,
    default: schema.default,
    ...(!isResult(name) &&
      Object.fromEntries(bounds.map((key) => [key, forms.find((form) => key in form)?.[key]]))),
  };
  const parts = forms.flatMap((form) => [
    ...(form.items ? described(`${name} []`, form.items as Schema) : []),
    ...Object.entries(form.properties ?? {}).flatMap(([key, part]) =>
      described(`${name} ${key}`, part as Schema, form.required?.includes(key)),
    ),
  ]);
  return [[name, terms], ...parts];
}

const formsOf = (schema: Schema): Schema[] => (schema.anyOf ?? schema.oneOf)?.flatMap(formsOf) ?? [schema];

function commands(name: string, command: Command): Entry[] {
  return [
    [name, {}],
    ...command.registeredArguments.map(({ required, argChoices }, index): Entry => [
      `${name} $${index + 1}`,
      { required: required || undefined, values: argChoices },
    ]),
    ...command.options.flatMap(({ long, short, mandatory, required, argChoices }) =>
      [long, short]
        .filter(Boolean)
        .map((flag): Entry => [
          `${name} ${flag}`,
          { types: [required ? 'string' : 'boolean'], required: mandatory || undefined, values: argChoices },
        ]),
    ),
    ...command.commands.flatMap((child) =>
      [child.name(), ...child.aliases()].flatMap((word) => commands(`${name} ${word}`, child)),
    ),
  ];
}
