import type { Story } from '../story';

export const stories: Story[] = [];
