import type { z } from 'zod';
import type { Picture } from '../core/picture.ts';

/**
 * What a tool does; its annotations follow from this. `add` and `change` write to OneNote (`change` can
 * alter or remove what is there), while `configure` writes only to this server's own store.
 */
export type Effect = 'read' | 'add' | 'change' | 'configure';

/** A cursor carries the call's arguments and a position, so the handler sees its original arguments again. */
export interface Paging<Position> {
  /** Where the cursor that was passed left off; undefined on a first call. */
  position: Position | undefined;
  /** The `nextCursor` that resumes at `position`, or null at the end. */
  cursorAt(this: void, position: Position | null | undefined): string | null;
}

type Result<Output extends z.ZodObject> = z.input<Output> & { pictures?: Picture[] };

export interface Tool<
  Services,
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodObject = z.ZodObject,
  Position = unknown,
> {
  name: string;
  title: string;
  description: string;
  effect: Effect;
  /**
   * Whether its requests go first and may spend the reserve of OneNote's quota. By default only writes do. Set it
   * for a tool that reads a single page, and clear it for one that writes to many.
   */
  priority?: boolean;
  input: Input;
  /** The result's fields: it types the handler, and the reference is generated from it. */
  output: Output;
  /** `tools/list` shows `output` too, for a client that demands it. */
  listsOutput?: true;
  /** The shape of the position inside this tool's cursors. A tool that has one takes a `cursor` argument. */
  position?: z.ZodType<Position>;
  /** The result's `pictures` follow its JSON as image blocks, and there is no `structuredContent`. */
  showsPictures?: true;
  run(input: z.output<Input>, services: Services, paging: Paging<Position>): Promise<Result<Output>>;
}

export function defineTool<Services, Input extends z.ZodObject, Output extends z.ZodObject, Position = never>(
  tool: Tool<Services, Input, Output, Position>,
): Tool<Services> {
  return tool;
}
