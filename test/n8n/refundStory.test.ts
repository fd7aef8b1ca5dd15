import { refund } from '../../demo/stories/refund';
import { testStory } from './playStory';

testStory(refund);
