import { z } from 'zod';

/** Models pass an empty string for an argument that they mean to leave out. */
export const optionalText = z
  .string()
  .trim()
  .max(8000)
  .transform((text) => text || undefined)
  .optional();
export const requiredText = z.string().trim().min(1).max(8000);

export const note = z
  .string()
  .nullable()
  .describe('How the result is partial or approximate, or what to use instead.');
export const nextCursor = z.string().nullable();

export const listOf = <Row extends z.ZodType>(
  row: Row,
): z.ZodObject<{ count: z.ZodInt; items: z.ZodArray<Row>; note: typeof note }> =>
  z.object({ count: z.int(), items: z.array(row), note });
