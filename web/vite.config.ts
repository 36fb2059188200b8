import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

// The binary embeds index.html, app.js, app.css and icon.svg, and nothing else.
export default defineConfig({
  plugins: [react()],
  build: {
    // Older targets would have light-dark() rewritten to variables that Mantine does not set.
    cssTarget: ['chrome123', 'firefox127', 'safari17.5'],
    cssCodeSplit: false,
    modulePreload: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 3000,
    rolldownOptions: {
      output: { codeSplitting: false, entryFileNames: 'app.js', assetFileNames: 'app[extname]' },
    },
  },
});
