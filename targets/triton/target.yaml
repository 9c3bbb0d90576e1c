files:
  - template: apply.sh.tera
    path: apply.sh
    when: triton.transport == "http"
    executable: true
