import { z } from 'zod';
import { Failure } from '../../core/failure.ts';
import type { Root } from '../../model/model.ts';
import { optionalText, requiredText } from '../shapes.ts';

export const pageId = requiredText.describe(
  'An id, a OneNote link, or a path like "Notebook/Section/Title".',
);
export const sectionId = requiredText.describe(
  'An id, a OneNote link, or a path like "Notebook/Group/Section".',
);
export const QUERY_HELP =
  'A few words, all of which must occur, in any case. "Quote" a phrase; plan* allows any ending.';
export const top = (usual: number): z.ZodDefault<z.ZodInt> => z.int().min(1).max(100).default(usual);

/** For a team notebook that is neither mirrored nor given as a link. */
export const team = {
  siteId: optionalText,
  groupId: optionalText.describe('A Microsoft 365 group, not a section group.'),
};

export function rootOf({
  siteId,
  groupId,
}: {
  siteId?: string | undefined;
  groupId?: string | undefined;
}): Root | undefined {
  if (siteId && groupId) {
    throw new Failure(
      'bad_input',
      'siteId and groupId were both given.',
      'A notebook is in a site or in a group; pass one.',
    );
  }
  if (siteId) return `site:${siteId}`;
  return groupId ? `group:${groupId}` : undefined;
}

export const names = {
  notebookName: requiredText,
  sectionGroupName: optionalText.describe('At any depth.'),
  sectionName: requiredText,
};

const Day = z.iso.date();
const Instant = z.iso.datetime({ offset: true });

/** A time without a zone could be a day out, so it is refused. */
export const since = optionalText
  .transform((text, context) => {
    if (text === undefined) return undefined;
    const written = text
      .toUpperCase()
      .replace(/^(\S+)[ T](\d\d:\d\d)(?!:)/, '$1T$2:00')
      .replace(' ', 'T');
    if (Day.safeParse(written).success || Instant.safeParse(written).success)
      return { text, time: Date.parse(written) };
    context.addIssue(
      'Give a date like 2026-03-31 (UTC), or a time with its zone like 2026-03-31T09:00:00+02:00',
    );
    return z.NEVER;
  })
  .optional()
  .describe('Only pages changed since this date (UTC) or ISO time with zone.');
