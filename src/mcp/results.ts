import type { Picture } from '../core/picture.ts';

type Block = { type: 'text'; text: string } | { type: 'image'; mimeType: string; data: string };

export type ToolResult = {
  content: Block[];
  structuredContent?: Record<string, unknown>;
  isError?: true;
};

export const errorResult = (text: string): ToolResult => ({
  content: [{ type: 'text', text }],
  isError: true,
});

export const dataResult = (data: Record<string, unknown>): ToolResult => ({
  content: [{ type: 'text', text: JSON.stringify(data) }],
  structuredContent: data,
});

/** Has no `structuredContent`, because some clients show the model that instead of the blocks. */
export function pictureResult({ pictures = [], ...data }: { pictures?: Picture[] }): ToolResult {
  const images = pictures.map(({ mimeType, bytes }): Block => {
    return { type: 'image', mimeType, data: Buffer.from(bytes).toString('base64') };
  });
  const told = images.length === 0 ? data : { ...data, imagesNote: imagesNote(images.length) };
  return { content: [{ type: 'text', text: JSON.stringify(told) }, ...images] };
}

/** Some clients hand an image to the model a turn late, and a model that does not know may invent its contents. */
function imagesNote(count: number): string {
  const following = count === 1 ? '1 image follows' : `${count} images follow`;
  return `${following}. If you cannot see an image, say so and look again next turn; never guess what it shows.`;
}
