import { z } from 'zod';
import { DAY } from '../../core/clock.ts';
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
  'Words or a whole question, in any language. Other forms of a word match too. A "quoted phrase" must occur, -word must not, and plan* allows any ending.';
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
const time = optionalText
  .transform((text, context) => {
    if (text === undefined) return undefined;
    const written = text
      .toUpperCase()
      .replace(/^(\S+)[ T](\d\d:\d\d)(?!:)/, '$1T$2:00')
      .replace(' ', 'T');
    if (Day.safeParse(written).success || Instant.safeParse(written).success)
      return { text, time: Date.parse(written), isDay: !written.includes('T') };
    context.addIssue(
      'Give a date like 2026-03-31 (UTC), or a time with its zone like 2026-03-31T09:00:00+02:00',
    );
    return z.NEVER;
  })
  .optional();

export const since = time.describe('Only pages changed since this date (UTC) or ISO time with zone.');

export const dateRanges = {
  until: time.describe('Like since; the day itself counts.'),
  createdSince: time,
  createdUntil: time,
};

/** The last moment that an upper bound includes. */
export const endOf = (bound: z.output<typeof time>): number | undefined =>
  bound && bound.time + (bound.isDay ? DAY - 1 : 0);

export const brief = z.boolean().optional().describe('Short rows: id, title, path, date.');
export const rowOptions = {
  brief,
  preview: z.boolean().optional().describe("Adds each page's first 200 characters."),
};
