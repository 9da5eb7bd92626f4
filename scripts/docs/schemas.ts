import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';

export type Schema = z.core.JSONSchema.BaseSchema;
export type Fields = Record<string, Schema>;

export const fieldsOf = (schema: Schema): Fields => (schema.properties ?? {}) as Fields;
export const resultFields = (shape: z.ZodRawShape): Fields =>
  fieldsOf(z.toJSONSchema(z.object(shape), { io: 'input' }));

export const code = (text: string): string => `\`${text}\``;

/** Descriptions are written for a model, as plain text. */
export const prose = (text: string): string => text.replace(/[*<[\]]/g, '\\$&');

/** Whether `fields` has every one of `part`, unchanged. */
const includes = (fields: Fields, part: Fields): boolean =>
  Object.entries(part).every(([name, schema]) => isDeepStrictEqual(fields[name], schema));

/** A schema apart from its `null`. */
function nullable(schema: Schema): { value: Schema; orNull: boolean } {
  const forms = schema.anyOf ?? [schema.type].flat().map((type): Schema => ({ ...schema, type }));
  const values = forms.filter(({ type }) => type !== 'null');
  return {
    value: values.length === 1 ? values[0]! : { anyOf: values },
    orNull: values.length < forms.length,
  };
}

/** `objectOf` writes an object's fields. */
function typeOf(schema: Schema, objectOf: (fields: Fields) => string): string {
  const { value } = nullable(schema);
  const choices = value.enum ?? ('const' in value ? [value.const] : undefined);
  if (choices) return choices.map((choice) => code(JSON.stringify(choice))).join(' / ');
  if (value.anyOf) return value.anyOf.map((form) => typeOf(form, objectOf)).join(' or ');
  if (value.items) return `list of ${typeOf(value.items as Schema, objectOf)}`;
  return value.properties ? objectOf(fieldsOf(value)) : String(value.type ?? 'any');
}

/** A bullet for each argument, with those of a nested object below it. */
export function argumentList(schema: Schema, names = Object.keys(fieldsOf(schema))): string[] {
  return names.flatMap((name) => {
    const field = fieldsOf(schema)[name]!;
    const { value, orNull } = nullable(field);
    const traits = [
      typeOf(field, () => 'object') + (orNull ? ', or null' : ''),
      value.maximum !== undefined && `${value.minimum ?? 'up'} to ${value.maximum}`,
      value.maxItems !== undefined && `at most ${value.maxItems}`,
      'default' in field && `default ${code(JSON.stringify(field.default))}`,
      schema.required?.includes(name) && '**required**',
    ].filter(Boolean);
    const meaning = field.description ? ` ${prose(field.description)}` : '';
    const inner = argumentList((value.items ?? value) as Schema).map((line) => `  ${line}`);
    return [`- ${code(name)}: ${traits.join(', ')}.${meaning}`, ...inner];
  });
}

/** Fields on one line, then a bullet for each that has a description. Each of `shapes` stands in as a link. */
export function resultText(
  fields: Fields,
  shapes: [name: string, fields: Fields][],
  saidBefore: (string | undefined)[],
): string {
  const remarks = new Set<string>();

  function listed(all: Fields): string[] {
    const [name, shape] = shapes.find(([, part]) => includes(all, part)) ?? [];
    if (!name || !shape) return Object.entries(all).map(single);
    const rest = Object.entries(all).filter(([field]) => !(field in shape));
    const link = `[${name}](#${name.replaceAll(' ', '-')})`;
    const others = listed(Object.fromEntries(rest));
    return Object.keys(all)[0]! in shape ? [link, ...others] : [...others, link];
  }

  function nested(inner: Fields): string {
    const text = listed(inner).join(', ');
    return /^\[[^,]*$/.test(text) ? text : `{ ${text} }`;
  }

  function single([name, schema]: [string, Schema]): string {
    if (schema.description && !saidBefore.includes(schema.description))
      remarks.add(`- ${code(name)}: ${prose(schema.description)}`);
    const type = typeOf(schema, nested);
    const label = code(name + (nullable(schema).orNull ? '?' : ''));
    return type === 'string' ? label : `${label} (${type})`;
  }

  const line = `${listed(fields).join(', ')}.`;
  return [line, [...remarks].join('\n')].join('\n\n');
}
