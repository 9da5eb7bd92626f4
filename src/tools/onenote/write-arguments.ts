import { z } from 'zod';
import type { PageReference } from '../../onenote/write/targets.ts';
import type { Body } from '../../page/write/body.ts';
import { note, requiredText } from '../shapes.ts';
import { rootOf } from './arguments.ts';

export const pageOf = (input: Parameters<typeof rootOf>[0] & { pageId: string }): PageReference => ({
  page: input.pageId,
  root: rootOf(input),
});

/** What every write's result has. */
export const recorded = {
  changeId: z
    .string()
    .nullable()
    .describe('For undo_change. Null if nothing was changed, or the store is down.'),
  note,
};

export const title = requiredText
  .overwrite((text) =>
    text
      .replace(/[\s\p{Cc}\uFFFC]+/gu, ' ')
      .trim()
      .toWellFormed(),
  )
  .refine(Boolean, 'Give a title with visible text');

export const body = {
  markdown: z
    .string()
    .optional()
    .describe(
      '"- [ ] x" is a to-do, [tag: idea] a tag; ![](resource:ID) copies a picture or file that you read.',
    ),
  htmlFragment: z.string().optional().describe('Instead of markdown, for colours.'),
};

/** Models pass an empty string for the one that they mean to leave out. */
export function bodyOf({ markdown, htmlFragment }: Body): Body {
  if (markdown !== undefined && !htmlFragment) return { markdown };
  return htmlFragment && !markdown ? { htmlFragment } : { markdown, htmlFragment };
}

const base64 = z.string().transform((text, context) => {
  const digits = text.replace(/^data:[^,]*;base64,|\s+/g, '').replace(/={1,2}$/, '');
  // Buffer skips what it cannot read, which would attach a damaged file.
  if (digits && digits.length % 4 !== 1 && !/[^\w+/-]/.test(digits)) return Buffer.from(digits, 'base64');
  context.addIssue("Give the file's bytes in base64");
  return z.NEVER;
});

const mimeType = z
  .string()
  .overwrite((text) => text.replace(/;.*/s, '').trim().toLowerCase())
  .refine((text) => /^[\w.+-]+\/[\w.+-]+$/.test(text), 'Give a type such as image/png');

export const files = z
  .array(
    z
      .strictObject({ name: requiredText, mimeType, base64 })
      .transform(({ base64: bytes, ...file }) => ({ ...file, bytes })),
  )
  .default([])
  .describe('Up to 5, 4 MB in all. Place one with ![](name:NAME); the others go last.');
