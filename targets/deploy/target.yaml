files:
  - template: plan.txt.tera
    path: plan.txt
    when: deploy
