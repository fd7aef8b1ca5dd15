import type { Story } from '../story';
import { refund } from './refund';

export const stories: Story[] = [refund];
